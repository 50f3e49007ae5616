"""Allocates vector registers to a scheduled graph. A subclass emits the instructions."""

from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from typing import ClassVar

from float_graph import Value

VECTOR_SIZE = 32
NEVER = 1 << 30
# A value in memory is loaded into a register if it has this many uses within HORIZON steps.
MIN_REUSES, HORIZON = 3, 24
# Evicting a value without a copy in memory costs a store and its latency, so its next use counts
# as this many times nearer.
SPILL_WEIGHT = 8


class Allocator(ABC):
    """Emits `steps`. It evicts the value whose next use is farthest (Belady's rule)."""

    NAME: ClassVar[str]  # The back end.
    REGISTERS: ClassVar[tuple[str, ...]]
    PASS_COUNT: ClassVar[int]  # The number of registers that hold one vector.
    EPILOGUE: ClassVar[tuple[str, ...]] = ()

    def __init__(self, steps: Sequence[Value]) -> None:
        self.uses: dict[Value, deque[int]] = defaultdict(deque)
        for position, step in enumerate(steps):
            for operand in dict.fromkeys(step.operands):
                self.uses[operand].append(position)
        self.registers: dict[Value, int] = {}
        self.slots: dict[Value, int] = {}
        self.slot_count = 0
        self.lines: list[str] = []
        self.position = 0
        for step in steps:
            self.emit_step(step)
            self.position += 1

    def get_eviction_score(self, value: Value) -> int:
        distance = (self.uses[value][0] if self.uses[value] else NEVER) - self.position
        return distance * (SPILL_WEIGHT if self.is_in_memory(value) else 1)

    def count_near_uses(self, value: Value) -> int:
        return sum(use <= self.position + HORIZON for use in self.uses[value])

    def is_in_memory(self, value: Value) -> bool:
        return value.operation == "read" or value in self.slots

    def get_address(self, value: Value) -> tuple[str, int]:
        return value.address if value.operation == "read" else ("spill", self.slots[value])

    @abstractmethod
    def emit_copy(self, register: int, value: Value) -> None:
        """Copy `value` to `register`, from its own register or else from memory."""

    @abstractmethod
    def emit_store(self, value: Value, array: str, index: int) -> None:
        """Store `value` from its register."""

    @abstractmethod
    def emit_fma(self, step: Value) -> None:
        """Emit the multiply-add `step`, and record the register of its result."""

    @abstractmethod
    def emit_binary(self, step: Value) -> None:
        """Emit any other arithmetic `step`, and record the register of its result."""

    def emit(self, name: str, *operands: str) -> None:
        self.lines.append(f"{name} {','.join(operands)}")

    def allocate_register(self, pinned: Collection[Value]) -> int:
        """Return a free register. It may evict a value, but not one of `pinned`."""
        if free := set(range(len(self.REGISTERS))) - set(self.registers.values()):
            return min(free)
        candidates = (value for value in self.registers if value not in pinned)
        victim = max(candidates, key=self.get_eviction_score)
        if not self.is_in_memory(victim):
            self.slots[victim] = min(set(range(self.slot_count + 1)) - set(self.slots.values()))
            self.slot_count = max(self.slot_count, self.slots[victim] + 1)
            self.emit_store(victim, "spill", self.slots[victim])
        return self.registers.pop(victim)

    def copy(self, value: Value, pinned: Collection[Value]) -> int:
        """Return a new register that holds `value`."""
        register = self.allocate_register(pinned)
        self.emit_copy(register, value)
        return register

    def load(self, value: Value, pinned: Collection[Value]) -> None:
        if value not in self.registers:
            self.registers[value] = self.copy(value, pinned)

    def list_dead(self, operands: Sequence[Value]) -> list[Value]:
        """Return the `operands` whose registers are free after this step."""
        return [value for value in operands if value in self.registers and not self.uses[value]]

    def allocate_result(self, step: Value) -> int:
        """Return the register for the result of `step`, which may be that of an operand."""
        dead = self.list_dead(step.operands)
        register = self.registers[dead[0]] if dead else self.allocate_register(())
        self.registers[step] = register
        return register

    def emit_step(self, step: Value) -> None:
        operands = step.operands
        for operand in dict.fromkeys(operands):
            self.uses[operand].popleft()
        for operand in operands:
            if operands.count(operand) > 1 or self.count_near_uses(operand) >= MIN_REUSES:
                self.load(operand, operands)
        if step.operation == "fma":
            self.emit_fma(step)
        elif step.operation == "write":
            self.load(operands[0], ())
            self.emit_store(operands[0], *step.address)
        else:
            self.emit_binary(step)
        for operand in operands:
            if not self.uses[operand]:
                self.registers.pop(operand, None)
                self.slots.pop(operand, None)
