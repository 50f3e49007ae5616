"""Generates a header with the product kernels of one field, for `avx2` or `neon`.

Compilers spill the sums of a product and emit each dependent chain whole, which takes about a third
longer than these schedules.
"""

from collections.abc import Iterator
from itertools import batched
from math import sqrt
from typing import NamedTuple

from float_fields import CARRIED_UNITS, FloatField, Schedule
from float_graph import Graph, schedule_steps
from float_products import Builder, Limb
from float_registers import VECTOR_SIZE, Allocator

# The kernels' parameters, in their order. The result `r` may alias the others.
PARAMETERS = ("r", "w", "a", "b", "table")
REDUCTION_SCHEDULE = Schedule(7, 13)


class FloatKernel(NamedTuple):
    name: str
    contract: str
    graph: Graph
    schedule: Schedule


def read_factors(builder: Builder, units: float, *, is_square: bool) -> list[list[Limb]]:
    """Return the operands of a product whose bounds multiply to `units`.

    A column's bound depends only on that product. `b` takes all of it, because `b` is scaled more.
    """
    if is_square:
        return [builder.read_element("a", sqrt(units))] * 2
    return [builder.read_element("a", 1), builder.read_element("b", units)]


def read_wide_sum(builder: Builder, term_count: int) -> list[Limb]:
    """Return the operand `w`, a sum of `term_count` of the field's max_terms products."""
    field = builder.field
    term = Builder(field, 1)
    limbs = term.multiply_wide(*read_factors(term, field.max_units, is_square=False))
    # The units may be spread over the terms in any way, and each term has its own low parts.
    return [
        Limb(
            builder.graph.read("w", k),
            limb.bound + (term_count - 1) * count_terms(field, k) * field.get_radix(k) // 2,
        )
        for k, limb in enumerate(limbs)
    ]


def count_terms(field: FloatField, k: int) -> int:
    """Return a bound on the number of terms in column `k` of a product, plus one for a carry."""
    return min(k + 1, 2 * field.limb_count - 1 - k) + 1


def build_kernels(field: FloatField) -> Iterator[FloatKernel]:
    """Yield the kernels of `field`."""
    for name, schedule in (("mul", field.mul_schedule), ("square", field.square_schedule)):
        builder = Builder(field, schedule.tile_size)
        a, b = read_factors(builder, field.max_units, is_square=name == "square")
        product = "a^2" if a is b else "a b"
        if field.prime:
            builder.write_element(builder.multiply_and_reduce(a, b, field.prime))
            contract = f"Sets r = {product}{'' if field.fold else ' / R'} mod p."
            yield FloatKernel(name, contract, builder.graph, schedule)
        else:
            builder.write_wide(builder.multiply_wide(a, b))
            yield FloatKernel(f"wide_{name}", f"Sets wide r = {product}.", builder.graph, schedule)
    if field.max_terms > 1:
        builder = Builder(field, field.mul_schedule.tile_size)
        a, b = read_factors(builder, field.max_units, is_square=False)
        builder.write_wide(builder.multiply_wide(a, b, read_wide_sum(builder, field.max_terms - 1)))
        yield FloatKernel(
            "wide_mul_add", "Sets wide r = wide w + a b.", builder.graph, field.mul_schedule
        )
    if not field.prime:
        builder = Builder(field, REDUCTION_SCHEDULE.tile_size)
        builder.write_element(builder.reduce_by_table(read_wide_sum(builder, field.max_terms)))
        yield FloatKernel(
            "wide_reduce", "Sets r = wide w / R mod p.", builder.graph, REDUCTION_SCHEDULE
        )


def allocate_kernel(allocator: type[Allocator], kernel: FloatKernel) -> Allocator:
    """Return the instructions of `kernel`."""
    return allocator(schedule_steps(kernel.graph, kernel.schedule.slack))


def format_kernel(allocator: type[Allocator], kernel: FloatKernel) -> list[str]:
    """Return the lines of the C function for `kernel`."""
    code = allocate_kernel(allocator, kernel)
    instructions = [*code.lines, *code.EPILOGUE]
    text = "".join(instructions)
    arrays = [array for array in (*PARAMETERS, "constants", "spill") if f"%[{array}]" in text]
    parameters = ["void *r", *(f"const void *{name}" for name in PARAMETERS[1:] if name in arrays)]
    constants = (f"FLOAT_LANES({float(number).hex()})" for number in kernel.graph.constants)
    # Each pass computes the lanes that one register holds.
    has_passes = code.PASS_COUNT > 1
    step = VECTOR_SIZE // code.PASS_COUNT
    loop = f"    for (size_t offset = 0; offset < sizeof(vec); offset += {step})"
    pointer = "(const char *){} + offset" if has_passes else "{}"
    operands = (f'[{array}] "r"({pointer.format(array)})' for array in arrays)
    return [
        "",
        f"/* {kernel.contract} */",
        f"NOINLINE void kernel_{kernel.name}({', '.join(parameters)}) {{",
        f"    ALIGNED static const double constants[][LANES] = {{{', '.join(constants)}}};",
        *([f"    vec spill[{code.slot_count}];"] if code.slot_count else []),
        *([loop] if has_passes else []),
        "    __asm__ volatile(",
        *(f'        "{"\\n".join(line)}\\n"' for line in batched(instructions, 3, strict=False)),
        "        :",
        f"        : {', '.join(operands)}",
        f'        : "memory", {", ".join(f'"{name}"' for name in code.REGISTERS)});',
        "}",
    ]


def generate_header(allocator: type[Allocator], field: FloatField) -> list[str]:
    """Return the lines of the header of `field`."""
    return [
        f"#define FE_FLOAT_LIMBS {field.limb_count}",
        f"#define FE_FLOAT_BITS {field.bits}",
        f"#define CARRIED_UNITS {CARRIED_UNITS}",
        f"#define PRODUCT_UNITS {field.result_units}",
        f"#define MAX_PRODUCT_UNITS {field.max_units}",
        f"#define MAX_WIDE_TERMS {field.max_terms}",
        f"#define HAS_WIDE_KERNELS {int(not field.prime)}",
        *(line for kernel in build_kernels(field) for line in format_kernel(allocator, kernel)),
    ]
