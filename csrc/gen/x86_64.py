"""Generates Montgomery kernels for x86-64 with BMI2 and ADX, in the System V calling convention."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kernels import Kernel, Listing

LOW, HIGH = "rax", "r8"
# These are listed in order of use. rdx holds the multiplier, and rsi and rcx point to operands.
ACCUMULATORS = ("r9", "r10", "r11", "rdi", "rbx", "rbp", "r12", "r13", "r14", "r15")
CALLEE_SAVED = ACCUMULATORS[4:]


def word_at(base: str, index: int) -> str:
    """Return the memory operand for word `index` of the array at register `base`."""
    return f"qword ptr [{base}+{8 * index}]"


def modulus_word_at(index: int) -> str:
    """Return the operand for word `index` of p. The C struct at rcx has p after -1/p."""
    return word_at("rcx", 1 + index)


class Writer(Listing):
    """Emits the kernels of one field."""

    def emit_chain(
        self, first: str, rest: str, targets: Sequence[str], operand: Sequence[object]
    ) -> None:
        """Emit one instruction for each of `targets`: `first`, and then `rest` for the others."""
        for i, (target, source) in enumerate(zip(targets, operand, strict=True)):
            self.emit(rest if i else first, target, source)

    def element_at(self, base: str, start: int = 0) -> list[str]:
        """Return the memory operands of one element, from word `start` at register `base`."""
        return [word_at(base, start + i) for i in range(self.n)]

    def move(self, targets: Sequence[str], sources: Sequence[str]) -> None:
        """Copy each of `sources` to the matching target."""
        self.emit_chain("mov", "mov", targets, sources)

    @contextmanager
    def define_function(
        self, name: str, registers: Sequence[str], stack_words: int = 0
    ) -> Iterator[None]:
        """Wrap the emitted body, which uses `registers`, in the prologue and epilogue of `name`."""
        saved = [register for register in registers if register in CALLEE_SAVED]
        self.begin(name)
        for register in saved:
            self.emit("SAVE", register)
        if stack_words:
            self.emit("RESERVE", 8 * stack_words)
        yield
        if stack_words:
            self.emit("RESERVE", -8 * stack_words)
        for register in reversed(saved):
            self.emit("RESTORE", register)
        self.finish(name)

    def add_partial_product(
        self, window: Sequence[str], factors: Sequence[str | None], zero: str = ""
    ) -> None:
        """Emit window += rdx * factors. The window's last register is overwritten.

        A factor of None stands for 0, and then the register `zero` must hold 0.
        """
        self.emit("xor", window[-1], window[-1], note="Clear CF (low halves) and OF (high halves).")
        for i, factor in enumerate(factors):
            if factor:
                self.emit("mulx", HIGH, LOW, factor)
            self.emit("adcx", window[i], LOW if factor else zero)
            self.emit("adox", window[i + 1], HIGH if factor else zero)
        self.emit("adc", window[-1], 0, note="OF is 0, because the sum fits.")

    def set_partial_product(self, window: Sequence[str], factors: Sequence[str]) -> None:
        """Emit window = rdx * factors."""
        self.emit("mulx", window[1], window[0], factors[0])
        for i, factor in enumerate(factors[1:], 1):
            self.emit("mulx", window[i + 1], LOW, factor)
            self.emit("adc" if i > 1 else "add", window[i], LOW)
        if len(factors) > 1:
            self.emit("adc", window[-1], 0)

    def emit_product(self, target: str = "rsp", accumulate: bool = False) -> None:
        """Emit [target] = [rsi] * [rcx], or += with `accumulate`, if the sum fits."""
        window = list(ACCUMULATORS[: self.n + 1])
        if accumulate:
            self.move(window[:-1], self.element_at(target))
        for i in range(self.n):
            self.emit("mov", "rdx", word_at("rcx", i))
            (self.add_partial_product if i or accumulate else self.set_partial_product)(
                window, self.element_at("rsi")
            )
            self.emit("mov", word_at(target, i), window[0])
            window = window[1:] + window[:1]
        if accumulate:
            self.emit_chain("add", "adc", window[:-1], self.element_at(target, self.n))
        self.move(self.element_at(target, self.n), window[:-1])

    def emit_square(self) -> None:
        """Emit stack = [rsi]^2, as twice the products above the diagonal, plus the diagonal."""
        a, window = self.element_at("rsi"), list(ACCUMULATORS[: self.n])
        for i in range(self.n - 1):
            self.emit("mov", "rdx", a[i])
            (self.add_partial_product if i else self.set_partial_product)(window, a[i + 1 :])
            self.move([word_at("rsp", 2 * i + 1), word_at("rsp", 2 * i + 2)], window[:2])
            window = window[2:] + window[:1]
        column = ACCUMULATORS[0]
        for i in range(2 * self.n):
            if i % 2 == 0:
                self.emit("mov", "rdx", a[i // 2])
                self.emit("mulx", HIGH, LOW, "rdx")
            if i == 0:
                self.emit("mov", word_at("rsp", 0), LOW)
                self.emit("xor", column, column, note="Clear CF (doubling) and OF (diagonal).")
                continue
            self.emit("mov", column, word_at("rsp", i) if i < 2 * self.n - 1 else 0)
            self.emit("adcx", column, column)
            self.emit("adox", column, HIGH if i % 2 else LOW)
            self.emit("mov", word_at("rsp", i), column)

    def reduce(self) -> None:
        """Reduce the product on the stack. The addresses of the result and the field follow it."""
        window = list(ACCUMULATORS[: self.n + 1])
        self.move(window[:-1], self.element_at("rsp"))
        self.emit("mov", "rsi", word_at("rsp", 2 * self.n))
        self.emit("mov", "rcx", word_at("rsp", 2 * self.n + 1))
        self.reduce_montgomery(window, "rsp", "rsi")

    def reduce_montgomery(self, window: list[str], source: str, target: str) -> None:
        """Emit [target] = [source] / R mod p. `window` holds the lower half of the source."""
        for _ in range(self.n):
            self.emit("mov", "rdx", window[0])
            if sparse := self.kernel.sparse:
                # The multiple is the lowest word itself, and adding -1 times it clears that word.
                constants = [
                    f"qword ptr [rip+.L{self.kernel.name}+{8 * i}]" if word else None
                    for i, word in enumerate(sparse)
                ]
                lowest = next(i for i, word in enumerate(sparse) if word)
                self.emit("xor", window[0], window[0])
                self.add_partial_product(window[lowest:], constants[lowest:], zero=window[0])
            else:
                self.emit("imul", "rdx", word_at("rcx", 0), note="This multiple clears a word.")
                self.add_partial_product(window, [modulus_word_at(i) for i in range(self.n)])
            window = window[1:] + window[:1]
        self.emit_chain("add", "adc", window[:-1], self.element_at(source, self.n))
        self.store_reduced(target, window[:-1])

    def store_reduced(self, target: str, value: Sequence[str]) -> None:
        """Emit [target] = value + CF 2^(64 n) mod p, for a sum below 2 p."""
        self.emit("sbb", LOW, LOW)
        self.move(self.element_at(target), value)
        self.emit_chain("sub", "sbb", value, [modulus_word_at(i) for i in range(self.n)])
        self.emit("sbb", LOW, 0, note="CF is set if the sum was below p.")
        self.emit_chain("cmovc", "cmovc", value, self.element_at(target))
        self.move(self.element_at(target), value)

    def emit_multiplication(self, name: str) -> None:
        """Emit the kernel `name`, which is "mul" or "square"."""
        with self.define_function(name, ACCUMULATORS[: self.n + 1], 2 * self.n + 2):
            self.emit("mov", word_at("rsp", 2 * self.n), "rdi")
            self.emit("mov", word_at("rsp", 2 * self.n + 1), "rcx" if name == "mul" else "rdx")
            if name == "mul":
                self.emit("mov", "rcx", "rdx")
                self.emit_product()
            else:
                self.emit_square()
            self.reduce()

    def correct_borrow(self, value: Sequence[str], target: Sequence[str]) -> None:
        """Emit target = value, plus p if CF is set."""
        self.emit("sbb", LOW, LOW)
        self.move(target, value)
        self.emit_chain("add", "adc", value, [modulus_word_at(i) for i in range(self.n)])
        self.emit("test", LOW, LOW, note="ZF is set if there was no borrow.")
        self.emit_chain("cmovz", "cmovz", value, target)
        self.move(target, value)

    def emit_addition(self, name: str) -> None:
        """Emit the kernel `name`, which is "add" or "sub"."""
        value = [HIGH, *(r for r in ACCUMULATORS if r != "rdi")][: self.n]
        ops = ("add", "adc") if name == "add" else ("sub", "sbb")
        with self.define_function(name, value):
            self.move(value, self.element_at("rsi"))
            self.emit_chain(*ops, value, self.element_at("rdx"))
            if name == "add":
                self.store_reduced("rdi", value)
            else:
                self.correct_borrow(value, self.element_at("rdi"))

    def emit_halving(self) -> None:
        """Emit the kernel "half"."""
        value = [HIGH, *(r for r in ACCUMULATORS if r != "rdi")][: self.n]
        with self.define_function("half", value):
            self.move(value, self.element_at("rsi"))
            self.emit_chain("add", "adc", value, [word_at("rdx", 1 + i) for i in range(self.n)])
            self.emit("sbb", LOW, LOW)
            self.emit("and", LOW, word_at("rsi", 0))
            self.emit("test", value[0], 1, note="ZF is set if the operand was odd.")
            self.emit_chain("cmovnz", "cmovnz", value, self.element_at("rsi"))
            for low, high in zip(value, [*value[1:], LOW], strict=True):
                self.emit("shrd", low, high, 1)
            self.move(self.element_at("rdi"), value)


def generate_assembly(kernel: Kernel) -> list[str]:
    """Return the assembly of the five field operations of `kernel`."""
    writer = Writer(kernel)
    writer.emit_multiplication("mul")
    writer.emit_multiplication("square")
    writer.emit_addition("add")
    writer.emit_addition("sub")
    writer.emit_halving()
    if sparse := kernel.sparse:
        writer.lines += ["", "    .p2align 3", f".L{kernel.name}: /* The words of p + 1. */"]
        writer.emit(".quad", *map(hex, sparse))
    return writer.lines


def generate_wide_assembly(kernel: Kernel) -> list[str]:
    """Return the assembly of the lazy reduction kernels of `kernel`."""
    writer, n = Writer(kernel), kernel.words
    *window, result = ACCUMULATORS[: n + 2]
    for name in ("wide_mul", "wide_mul_add"):
        with writer.define_function(name, [*window, result]):
            writer.move([result, "rcx"], ["rdi", "rdx"])
            writer.emit_product(result, accumulate=name == "wide_mul_add")
    with writer.define_function("wide_reduce", [*window, result]):
        writer.move([result, "rcx"], ["rdi", "rdx"])
        writer.move(window[:-1], writer.element_at("rsi"))
        writer.reduce_montgomery(window, "rsi", result)
    return writer.lines


def generate_bignum_assembly(words: int) -> list[str]:
    """Return the assembly of add_multiple for a bignum of `words` words."""
    writer, highs = Writer(Kernel(f"bignum{words}", words)), (HIGH, "r9")
    with writer.define_function("add_multiple", []):
        writer.emit("xor", highs[1], highs[1], note="Clear CF (the product) and OF (the sum).")
        for i in range(words):
            writer.emit("mulx", highs[i % 2], LOW, word_at("rsi", i))
            writer.emit("adcx", LOW, highs[1 - i % 2])
            writer.emit("adox", LOW, word_at("rdi", i))
            writer.emit("mov", word_at("rdi", i), LOW)
        writer.emit("mov", LOW, 0)
        writer.emit("adox", highs[1], LOW)
        writer.emit("adcx", LOW, highs[1])
    return writer.lines
