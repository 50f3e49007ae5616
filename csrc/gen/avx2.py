"""Emits a scheduled graph as AVX2 and FMA instructions, in GNU inline assembly."""

from collections.abc import Sequence

from float_graph import Value
from float_registers import VECTOR_SIZE, Allocator


class Avx2Allocator(Allocator):
    NAME = "avx2"
    REGISTERS = tuple(f"xmm{index}" for index in range(16))
    PASS_COUNT = 1
    # Without this, the caller's next SSE instructions would be slow on Intel's CPUs.
    EPILOGUE = ("vzeroupper",)

    def format_operand(self, value: Value) -> str:
        if value in self.registers:
            return f"%%ymm{self.registers[value]}"
        array, index = self.get_address(value)
        return f"{VECTOR_SIZE * index}(%[{array}])"

    def emit_copy(self, register: int, value: Value) -> None:
        self.emit("vmovapd", self.format_operand(value), f"%%ymm{register}")

    def emit_store(self, value: Value, array: str, index: int) -> None:
        self.emit("vmovapd", self.format_operand(value), f"{VECTOR_SIZE * index}(%[{array}])")

    def list_absent(self, operands: Sequence[Value]) -> list[Value]:
        """Return the `operands` that are not in registers, in order of their near uses."""
        return sorted((v for v in operands if v not in self.registers), key=self.count_near_uses)

    def emit_fma(self, step: Value) -> None:
        """Emit `step`, which overwrites one of its operands, and may read one from memory."""
        operands = step.operands
        absent = self.list_absent(operands)
        if dead := self.list_dead(operands):
            index, register = operands.index(dead[0]), self.registers[dead[0]]
        else:
            index = operands.index(absent.pop(0)) if absent else 2
            register = self.copy(operands[index], operands)
        self.registers[step] = register
        for value in absent[1:]:
            self.load(value, (*operands, step))
        first, second = (value for i, value in enumerate(operands) if i != index)
        is_swapped = first not in self.registers
        form = "231" if index == 2 else "132" if is_swapped else "213"
        sources = (first, second) if is_swapped else (second, first)
        self.emit(f"vfmadd{form}pd", *map(self.format_operand, sources), f"%%ymm{register}")

    def emit_binary(self, step: Value) -> None:
        """Emit `step`, which may read its second operand from memory."""
        first, second = step.operands
        if step.operation != "sub" and self.list_absent(step.operands)[:1] == [first]:
            first, second = second, first
        self.load(first, step.operands)
        sources = self.format_operand(second), self.format_operand(first)
        register = self.allocate_result(step)
        self.emit(f"v{step.operation}pd", *sources, f"%%ymm{register}")
