"""The table of verification methods, and `Method`, which is one of them with its options."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from enum import Enum, Flag, auto
from functools import cache, cached_property, lru_cache, partial
from typing import Any, NamedTuple

from .._core import MAX_GROUP_SIZE, bind_options
from .._util.arguments import validate_bool, validate_choice, validate_int
from .._util.exports import export_from

_BOOLEANS = False, True
_BOOLEAN_OPTIONS = "ladder", "separate_multiplications", "key_tables"


class Capability(Flag):
    """What a scheme offers to methods. A method applies if the scheme has all that it requires."""

    NONE = 0
    PUBLIC_VERIFICATION = auto()  # A row is verified without a secret key.
    RANDOMIZED_SUM = auto()  # The errors of many rows can be summed with randomizers.
    MSM = auto()  # That sum is one multi-scalar multiplication.
    PAIRING = auto()  # That sum is one product of pairings.
    SCALABLE_EQUATION = (
        auto()
    )  # The equation may be multiplied by a scalar, which has a cheap sign.
    ENDOMORPHISM = auto()  # The curve has a GLV endomorphism.
    FROBENIUS = auto()  # The curve is a Koblitz curve.
    ECDSA_X_ONLY = auto()  # The signature gives only the x-coordinate of R.
    ECDSA_HINTED = auto()  # The signature gives the whole point R.


class MethodKind(Enum):
    """How a method gives rows their verdicts."""

    AUTO = auto()  # The job's planner chooses another method.
    EXACT = auto()  # An exact test of each row.
    SCALED_EQUATION = auto()  # An exact test of each row, with shortened scalars.
    SUM = auto()  # One randomized sum, which is bisected if it fails.
    TWO_PASS = auto()  # A search for the signs of the points R, and then such a sum.
    SUBBATCHES = auto()  # A randomized check of each sub-batch of `group_size` rows.


class RandomizerKind(Enum):
    """The distribution of a method's randomizers."""

    UNIFORM = auto()  # 128 uniform bits.
    NAF = auto()  # The same, multiplied as a non-adjacent form of the method's window.
    FULL_LENGTH = auto()  # Uniform, and one bit shorter than the group's order.
    SPARSE = auto()  # A few digits in powers of 2.
    SPARSE_TAU = auto()  # A few digits in powers of the Frobenius map.


class MethodSpec(NamedTuple):
    """One row of the table of methods.

    Attributes:
        name: The name, in its canonical letter case.
        kind: How the method gives rows their verdicts.
        requires: The capabilities that a scheme needs for it.
        options: The allowed values of each option of `Method` that it takes.
        randomizers: The distribution of its randomizers.
        is_serial: Its arithmetic runs on one lane, even on a SIMD back end.
        is_baseline: It shares no work between rows, as the baselines of the papers do.
        default_group_size: The `group_size` that it uses unless one is given.
        sign_search_cost: For a method that tries all signs of the points R, the point additions
            that a sub-batch of a given size takes.
        scalar_parts: For a GLV method, the number of short integers that replace a scalar.
        allows_full_length_bits: An experiment may set its randomizers to one bit shorter than the
            group's order. Other methods allow half of that length.
    """

    name: str
    kind: MethodKind
    requires: Capability
    options: Mapping[str, Sequence[Any]] = {}
    randomizers: RandomizerKind = RandomizerKind.UNIFORM
    is_serial: bool = False
    is_baseline: bool = False
    default_group_size: int = MAX_GROUP_SIZE
    sign_search_cost: Callable[[int], float] | None = None
    scalar_parts: int = 0
    allows_full_length_bits: bool = False

    @property
    def has_sparse_randomizers(self) -> bool:
        return self.randomizers in (RandomizerKind.SPARSE, RandomizerKind.SPARSE_TAU)


def _build_specs() -> list[MethodSpec]:
    # A table of multiples has 2^(window - 1) entries for each point.
    window = {"window": range(2, 9)}
    grouped = {"group_size": range(1, MAX_GROUP_SIZE + 1), **window}
    separate = {"separate_multiplications": _BOOLEANS}
    karati_options = {**grouped, **separate, "ladder": _BOOLEANS}
    reduction = {"reduction": ("lagrange", "semaev")}
    weight = {"weight": range(1, 129)}
    kind, needs, randomizers = MethodKind, Capability, RandomizerKind

    def define(name: str, kind: MethodKind, requires: Capability, **fields: Any) -> MethodSpec:
        return MethodSpec(name, kind, requires, **fields)

    msm = partial(define, kind=kind.SUM, requires=needs.MSM)
    cheon_lee = partial(define, kind=kind.SUM, requires=needs.RANDOMIZED_SUM)
    glv = partial(
        define, kind=kind.SCALED_EQUATION, requires=needs.SCALABLE_EQUATION | needs.ENDOMORPHISM
    )
    # As in the paper, these take randomizers as long as scalars, and a lattice shortens them.
    glv_batch = partial(
        msm,
        requires=needs.MSM | needs.ENDOMORPHISM,
        randomizers=randomizers.FULL_LENGTH,
        is_serial=True,
    )
    # Above each default group size, the search for signs grows faster than the shared
    # multiplications shrink.
    karati = partial(
        define,
        kind=kind.SUBBATCHES,
        requires=needs.ECDSA_X_ONLY,
        options=karati_options,
    )
    # The matrix of the linearized system has 4^(size - 1) entries, which limits the group size.
    linearized = partial(
        karati,
        options={**karati_options, "group_size": range(1, 9)},
    )
    return [
        define("auto", kind.AUTO, needs.NONE),
        define("individual", kind.EXACT, needs.NONE, options=window),
        define(
            "textbook",
            kind.EXACT,
            needs.PUBLIC_VERIFICATION,
            options={**window, **separate, "key_tables": _BOOLEANS},
            is_serial=True,
            is_baseline=True,
        ),
        msm("pippenger", options={"window": range(2, 15)}),
        msm("straus", options=window),
        msm(
            "bos-coster",
            options={"heap": ("floyd", "usual")},
            is_serial=True,
            allows_full_length_bits=True,
        ),
        define("pairing", kind.SUM, needs.PAIRING),
        cheon_lee("ISET", options={"window": range(1, 9)}, randomizers=randomizers.NAF),
        cheon_lee("SIT", options={"window": range(1, 9), **weight}, randomizers=randomizers.SPARSE),
        cheon_lee(
            "SCT",
            requires=needs.RANDOMIZED_SUM | needs.FROBENIUS,
            options={"window": range(2, 13), **weight},
            randomizers=randomizers.SPARSE_TAU,
        ),
        define("antipa", kind.SCALED_EQUATION, needs.SCALABLE_EQUATION),
        glv("GLV", scalar_parts=2),
        glv("GLV-3", options=reduction, scalar_parts=3),
        glv("GLV-4", scalar_parts=4),
        glv_batch("GLV-batch"),
        glv_batch("GLV-3-batch", options=reduction),
        define("two-pass", kind.TWO_PASS, needs.ECDSA_X_ONLY, options=grouped),
        karati("N", default_group_size=6, sign_search_cost=lambda size: 2**size),
        linearized("S1", default_group_size=4, sign_search_cost=lambda size: 8**size / 80),
        linearized("S1'", default_group_size=6, sign_search_cost=lambda size: 3**size / 2),
        karati("S2", default_group_size=6, sign_search_cost=lambda size: 1.4 * 3**size),
        karati("S2'", default_group_size=7, sign_search_cost=lambda size: 3**size / 7),
        define("N'", kind.SUBBATCHES, needs.ECDSA_HINTED, options={**grouped, **separate}),
    ]


METHOD_SPECS = {spec.name: spec for spec in _build_specs()}
_SPECS_BY_LOWER_NAME = {name.lower(): spec for name, spec in METHOD_SPECS.items()}


@cache
def list_methods(capabilities: Capability) -> tuple[str, ...]:
    """Return the names of the methods that apply to a scheme with these capabilities."""
    return tuple(name for name, spec in METHOD_SPECS.items() if spec.requires in capabilities)


@export_from("batchsig")
@dataclass(frozen=True)
class Method:
    """A verification method with options. An option that is left at None is chosen for speed.

    Args:
        name: One of `scheme.methods`, in any letter case.
        group_size: The number of rows in each sub-batch of `two-pass` or of Karati's methods. The
            maximum is 8 for S1 and S1', and 12 for the others.
        window: The number of bits in each digit of a scalar.
        weight: The number of non-zero digits in each randomizer of SIT and SCT. A weight that gives
            fewer than 2^128 randomizers raises when the method runs, as that depends on the group.
        ladder: If True, Karati's methods randomize x(R) with Montgomery's ladder, and not with
            their seminumeric algorithm.
        reduction: The lattice reduction of GLV-3 and GLV-3-batch: `"lagrange"` or `"semaev"`.
        heap: How `bos-coster` sifts its heap: `"floyd"` or `"usual"`.
        separate_multiplications: If True, `textbook` and Karati's methods compute each scalar
            multiplication alone, with no precomputed table for the generator, as that paper does.
        key_tables: If True, `textbook` builds the table of multiples of the generator and of each
            distinct key once, and not for each row, as Cheon and Lee's baseline does.

    Raises:
        TypeError: If the name or an option has the wrong type.
        ValueError: If the name is unknown, or an option is out of range or does not apply.
    """

    name: str
    _: KW_ONLY
    group_size: int | None = None
    window: int | None = None
    weight: int | None = None
    ladder: bool | None = None
    reduction: str | None = None
    heap: str | None = None
    separate_multiplications: bool | None = None
    key_tables: bool | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise TypeError(f"method must be a name or a Method, not {type(self.name).__name__}")
        if self.name.lower() not in _SPECS_BY_LOWER_NAME:
            raise ValueError(
                f"unknown method {self.name[:60]!r}; choose from {', '.join(METHOD_SPECS)}"
            )
        vars(self)["name"] = _SPECS_BY_LOWER_NAME[self.name.lower()].name
        for option, value in self._get_options().items():
            vars(self)[option] = self._validate_option(option, value)

    def _get_options(self) -> dict[str, Any]:
        """Return the options that are not None."""
        options = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return {option: value for option, value in options.items() if value is not None}

    def _validate_option(self, option: str, value: object) -> object:
        if option in _BOOLEAN_OPTIONS and not validate_bool(option, value):
            return False  # That is the default of every method.
        allowed = self.spec.options.get(option)
        if allowed is None:
            names = [name for name, spec in METHOD_SPECS.items() if option in spec.options]
            raise ValueError(f"{self.name} has no {option}; it applies to {', '.join(names)}")
        if isinstance(allowed[0], str):
            return validate_choice(option, value, allowed)
        if isinstance(allowed, range) and (value := validate_int(option, value)) not in allowed:
            raise ValueError(
                f"{option} for {self.name} must be from {allowed[0]} to {allowed[-1]}, not {value}"
            )
        return value

    @cached_property
    def spec(self) -> MethodSpec:
        return METHOD_SPECS[self.name]

    @property
    def effective_group_size(self) -> int:
        return self.group_size or self.spec.default_group_size

    @cached_property
    def native_options(self) -> Any:
        options = {**self._get_options(), "group_size": self.effective_group_size}
        return bind_options(self.name, options)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Method, **self._get_options()), (self.name,)


#: Like `Method`, but equal arguments give one object, whose native options are bound once.
get_cached_method = lru_cache(maxsize=64)(Method)


def get_method(method: str | Method) -> Method:
    """Return the Method for a caller's `method` argument."""
    if isinstance(method, str):
        return get_cached_method(method)
    return method if isinstance(method, Method) else Method(method)
