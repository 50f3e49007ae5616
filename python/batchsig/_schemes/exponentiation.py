"""Bare claims that k*P = R, which are not signatures."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from .._core import Subgroup, Verdict
from .._linear.scheme import LinearScheme
from .._linear.traits import SchemeTraits
from .._util.exports import export_from
from .curves import CURVES, EXPONENTIATION_GROUPS, validate_curve
from .dsa_parameters import DSAParameters
from .ed25519 import ED25519_TRAITS, Rules
from .explanations import MODULAR_EXPLANATIONS, SEC1_EXPLANATIONS

if TYPE_CHECKING:
    from .._engine.diagnoses import Diagnoser

_EXPLANATIONS = {
    Verdict.SIGNATURE_LENGTH: (
        "R is not a SEC 1 point of {compressed} or {uncompressed} bytes, or 00"
    ),
    Verdict.MESSAGE_FORM: "k must be {scalar} big-endian bytes, and below the group order",
    Verdict.MISMATCH: "k*P is not R",
}
_EDWARDS_EXPLANATIONS = {
    **SEC1_EXPLANATIONS,
    **_EXPLANATIONS,
    Verdict.KEY_LENGTH: "P is not 32 bytes long",
    Verdict.SIGNATURE_LENGTH: "R is not 32 bytes long",
    Verdict.MESSAGE_FORM: "k must be 32 little-endian bytes, and below the group order",
    Verdict.REFUSED_KEY_ENCODING: "P is not canonically encoded",
    Verdict.REFUSED_NONCE_ENCODING: "R is not canonically encoded",
}
_MODULAR_CLAIM_EXPLANATIONS = {
    **_EXPLANATIONS,
    **MODULAR_EXPLANATIONS,
    Verdict.SIGNATURE_LENGTH: "R is not a big-endian number of {element} bytes",
    Verdict.SIGNATURE_POINT: "R is 0, or not below p",
    Verdict.MISMATCH: "P^k mod p is not R",
}


@export_from("batchsig")
@dataclass(frozen=True, eq=False)
class Exponentiation(LinearScheme):
    """Claims that k·P = R, as rows of (P, k, R).

    These are not signatures: anyone can make a valid row for any P. A key's `sign(k)` returns k
    times its public key.

    Args:
        group: `"ed25519"`, any curve that `ECDSA` takes, or a `DSAParameters`. With the last, the
            claim is P^k = R mod p.

    Raises:
        ValueError: If the group is unknown.
    """

    group: str | DSAParameters

    def __post_init__(self) -> None:
        if not isinstance(self.group, DSAParameters):
            vars(self)["group"] = validate_curve(self.group, EXPONENTIATION_GROUPS, "group")

    @cached_property
    def name(self) -> str:
        return f"exp-{self.group if isinstance(self.group, str) else f'dsa-{self.group.bits}'}"

    @cached_property
    def traits(self) -> SchemeTraits:
        if isinstance(self.group, DSAParameters):
            traits = self.group.make_traits()
        elif self.group == "ed25519":
            traits = ED25519_TRAITS._replace(is_cofactorless=True)
        else:
            traits = CURVES[self.group].make_traits(has_r_point=True)
        return traits._replace(has_generator=False)

    @property
    def coordinate_size(self) -> int:
        return CURVES[self.group].coordinate_size if self.group in CURVES else self.scalar_size

    @property
    def _identity(self) -> object:
        return "exp", self.group

    @property
    def key_rules(self) -> object:
        if isinstance(self.group, DSAParameters):
            return self.group
        return ("ed25519", "rfc8032") if self.traits.is_edwards else ("sec1", self.group)

    @property
    def native_group(self) -> str | Subgroup:
        return self.group.subgroup if isinstance(self.group, DSAParameters) else self.group

    def get_native_settings(self) -> Mapping[str, object]:
        if isinstance(self.group, DSAParameters):
            return {"family": "modular-exponentiation"}
        if self.traits.is_edwards:
            rules = Rules(cofactorless=True, allow_small_order=True)
            return {"family": "edwards-exponentiation", **rules._asdict()}
        return {"family": "exponentiation"}

    def convert_public_key(self, group: object, encoded: bytes) -> bytes | None:
        if isinstance(self.group, DSAParameters):
            return encoded if self.group.has_numbers(group) else None
        if self.traits.is_edwards:
            return encoded if group == self.group else None
        return encoded if CURVES[self.group].has_name(group) else None

    @cached_property
    def diagnosers(self) -> Mapping[int, Diagnoser]:
        from .._engine.value_forms import diagnose_message, make_diagnosers

        return make_diagnosers() | {Verdict.MESSAGE_FORM: diagnose_message}

    def explain_verdict(self, verdict: Verdict) -> str | None:
        if isinstance(self.group, DSAParameters):
            template = _MODULAR_CLAIM_EXPLANATIONS.get(verdict)
            return self._format_explanation(template, element=self.group.bits // 8)
        if self.traits.is_edwards:
            return self._format_explanation(_EDWARDS_EXPLANATIONS.get(verdict))
        templates = CURVES[self.group].explanations | _EXPLANATIONS
        return self._format_explanation(templates.get(verdict))
