"""A straight-line program on vectors of doubles, and a scheduler that orders its operations."""

from dataclasses import dataclass, field
from math import inf

# The latency of each operation on AMD Zen 3, and the rate at which the kernels run there.
LATENCIES = {"fma": 4, "mul": 4, "add": 3, "sub": 3, "write": 1}
STEPS_PER_CYCLE = 3.5
# The number of remaining steps among which the scheduler chooses.
WINDOW = 80


@dataclass(frozen=True, eq=False)
class Value:
    """The result of `operation` on `operands`.

    "read" and "write" access the vector at `address`, which is an array's name and an index.
    """

    operation: str
    operands: tuple[Value, ...] = ()
    address: tuple[str, int] = ("", 0)


@dataclass
class Graph:
    """The `steps` of a program, each after its operands. Reads are operands, but not steps."""

    steps: list[Value] = field(default_factory=list)
    constants: dict[float, Value] = field(default_factory=dict)

    def append(self, operation: str, *operands: Value, address: tuple[str, int] = ("", 0)) -> Value:
        self.steps.append(Value(operation, operands, address))
        return self.steps[-1]

    def read(self, array: str, index: int) -> Value:
        return Value("read", address=(array, index))

    def get_constant(self, number: float) -> Value:
        assert float(number) == number
        return self.constants.setdefault(number, self.read("constants", len(self.constants)))

    def fma(self, a: Value, b: Value, c: Value) -> Value:
        """Return a b + c, rounded once."""
        return self.append("fma", a, b, c)

    def mul(self, a: Value, b: Value) -> Value:
        return self.append("mul", a, b)

    def add(self, a: Value, b: Value) -> Value:
        return self.append("add", a, b)

    def sub(self, a: Value, b: Value) -> Value:
        return self.append("sub", a, b)

    def write(self, index: int, value: Value) -> None:
        """Store `value` at `index` of the result, as early as possible. It may alias an operand."""
        hazards = [
            position
            for position, step in enumerate(self.steps)
            if step is value or any(is_aliased(operand, index) for operand in step.operands)
        ]
        self.steps.insert(max(hazards) + 1, Value("write", (value,), ("r", index)))


def is_aliased(value: Value, index: int) -> bool:
    """Return True if a write at `index` of the result could overwrite `value`."""
    return value.operation == "read" and value.address in {("a", index), ("b", index), ("w", index)}


def schedule_steps(graph: Graph, slack: int) -> list[Value]:
    """Return the steps of `graph`, with those that would wait over `slack` cycles moved later.

    Waiting steps fill the CPU's scheduler, so each is replaced by the next independent step among
    the first WINDOW that remain. A smaller `slack` hides more latency, but needs more registers.
    """
    remaining, ordered = list(graph.steps), []
    ready_cycles: dict[Value, float] = {}
    cycle = 0.0

    def get_start(position: int) -> float:
        step = remaining[position]
        if step.operation == "write" and any(
            is_aliased(value, step.address[1]) for s in remaining[:position] for value in s.operands
        ):
            return inf
        inputs = (operand for operand in step.operands if operand.operation != "read")
        return max((ready_cycles.get(operand, inf) for operand in inputs), default=0)

    while remaining:
        candidates = range(min(WINDOW, len(remaining)))
        position = min(candidates, key=lambda i: max(get_start(i), cycle + slack))
        start = max(get_start(position), cycle)
        step = remaining.pop(position)
        ready_cycles[step] = start + LATENCIES[step.operation]
        cycle = max(cycle + 1 / STEPS_PER_CYCLE, start - slack)
        ordered.append(step)
    return ordered
