"""Schnorr signatures: BIP-340, and the same construction on the curves of Suchanek et al."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from .._core import Verdict
from .._linear.scheme import LinearScheme
from .._linear.traits import SchemeTraits
from .._util.exports import export_from
from .curves import CURVES, EXPERIMENTAL_CURVES, validate_curve
from .explanations import SEC1_EXPLANATIONS

if TYPE_CHECKING:
    from .._engine.diagnoses import Diagnoser

_EXPLANATIONS = {
    **SEC1_EXPLANATIONS,
    Verdict.KEY_LENGTH: "the public key is not an x of {scalar} bytes",
    Verdict.SIGNATURE_LENGTH: "the signature is not {scalar} bytes of x(R) and {scalar} of s",
    Verdict.SIGNATURE_POINT: "the signature's x(R) is not below the field's prime",
    Verdict.SIGNATURE_RANGE: "the signature's s is not below the group order",
}


@export_from("batchsig")
@dataclass(frozen=True, eq=False)
class Schnorr(LinearScheme):
    """Schnorr signatures with x-only public keys, on messages of any length.

    Args:
        curve: `"secp256k1"` for BIP-340, or `"glv384"` or `"glv521"` for experiments.

    Raises:
        ValueError: If the curve is another one.
    """

    curve: str
    aux_size = 32

    def __post_init__(self) -> None:
        vars(self)["curve"] = validate_curve(self.curve, ("secp256k1", *EXPERIMENTAL_CURVES))

    @cached_property
    def name(self) -> str:
        return f"schnorr-{self.curve}" if self.curve in EXPERIMENTAL_CURVES else "bip340"

    @cached_property
    def traits(self) -> SchemeTraits:
        traits = CURVES[self.curve].make_traits(has_r_point=True)
        return traits._replace(lifts_keys=True, lifts_nonces=True)

    @property
    def key_rules(self) -> object:
        return "x-only", self.curve

    @property
    def native_group(self) -> str:
        return self.curve

    def get_native_settings(self) -> Mapping[str, object]:
        is_experimental = self.curve in EXPERIMENTAL_CURVES
        prefix = f"batchsig/{self.name}/".encode() if is_experimental else b"BIP0340/"
        return {
            "family": "schnorr",
            "hash": "sha512" if is_experimental else "sha256",
            "prefix": prefix,
            "prefix_size": len(prefix),
        }

    def convert_public_key(self, group: object, encoded: bytes) -> bytes | None:
        """Return the x-coordinate of an uncompressed SEC 1 point."""
        return encoded[1 : 1 + self.scalar_size] if CURVES[self.curve].has_name(group) else None

    @cached_property
    def diagnosers(self) -> Mapping[int, Diagnoser]:
        from .diagnosers import make_schnorr_diagnosers

        return make_schnorr_diagnosers(self.scalar_size)

    def explain_verdict(self, verdict: Verdict) -> str | None:
        return self._format_explanation(_EXPLANATIONS.get(verdict))


@export_from("batchsig")
@dataclass(frozen=True, eq=False)
class BIP340(Schnorr):
    """The Schnorr signatures of Bitcoin's Taproot and of Nostr.

    A public key has 32 bytes, and a signature has 64.
    """

    curve: str = field(default="secp256k1", init=False, repr=False)
