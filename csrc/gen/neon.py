"""Emits a scheduled graph as Advanced SIMD (NEON) instructions, in GNU inline assembly."""

from float_graph import Value
from float_registers import VECTOR_SIZE, Allocator


def format_address(array: str, index: int) -> str:
    return f"[%[{array}],#{VECTOR_SIZE * index}]"


class NeonAllocator(Allocator):
    NAME = "neon"
    REGISTERS = tuple(f"v{index}" for index in range(32))
    PASS_COUNT = 2

    def format_register(self, value: Value) -> str:
        return f"v{self.registers[value]}.2d"

    def emit_copy(self, register: int, value: Value) -> None:
        if value in self.registers:
            self.emit("mov", f"v{register}.16b", f"v{self.registers[value]}.16b")
        else:
            self.emit("ldr", f"q{register}", format_address(*self.get_address(value)))

    def emit_store(self, value: Value, array: str, index: int) -> None:
        self.emit("str", f"q{self.registers[value]}", format_address(array, index))

    def emit_fma(self, step: Value) -> None:
        """Emit `step`, which overwrites its addend."""
        *factors, addend = step.operands
        for factor in factors:
            self.load(factor, step.operands)
        self.registers[step] = (
            self.registers[addend] if self.list_dead([addend]) else self.copy(addend, step.operands)
        )
        self.emit("fmla", *map(self.format_register, (step, *factors)))

    def emit_binary(self, step: Value) -> None:
        for operand in step.operands:
            self.load(operand, step.operands)
        sources = [self.format_register(operand) for operand in step.operands]
        self.emit(f"f{step.operation}", f"v{self.allocate_result(step)}.2d", *sources)
