"""Ed25519, Ed25519ctx and Ed25519ph (RFC 8032)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from .._core import Verdict
from .._engine.methods import Capability
from .._engine.scheme import format_scheme_name
from .._linear.scheme import LinearScheme
from .._linear.traits import SchemeTraits
from .._util.arguments import validate_choice
from .._util.buffers import as_bytes
from .._util.exports import export_from

if TYPE_CHECKING:
    from .._engine.diagnoses import Diagnoser


class Rules(NamedTuple):
    """The choices on which Ed25519 verifiers differ. Each is a field of batchsig_scheme."""

    cofactorless: bool = False
    allow_noncanonical_key: bool = False
    allow_noncanonical_nonce: bool = False
    allow_small_order: bool = False


RULES = {
    "default": Rules(),
    "rfc8032": Rules(allow_small_order=True),
    "zip215": Rules(
        allow_noncanonical_key=True, allow_noncanonical_nonce=True, allow_small_order=True
    ),
    "libsodium": Rules(cofactorless=True),
    "openssl": Rules(cofactorless=True, allow_noncanonical_key=True, allow_small_order=True),
}
MAX_CONTEXT_SIZE = 255
ED25519_TRAITS = SchemeTraits(
    253, is_edwards=True, has_r_point=True, lifts_keys=True, lifts_nonces=True
)

_EXPLANATIONS = {
    Verdict.KEY_LENGTH: "the public key is not 32 bytes long",
    Verdict.SIGNATURE_LENGTH: "the signature is not 64 bytes long",
    Verdict.SIGNATURE_RANGE: "the signature's S is not below the group order",
    Verdict.SIGNATURE_OFF_CURVE: "the signature's R is not a point on the curve",
    Verdict.REFUSED_KEY_ENCODING: (
        "rules={rules!r} refuses a public key that is not canonically encoded"
    ),
    Verdict.REFUSED_KEY_ORDER: "rules={rules!r} refuses a public key of small order",
    Verdict.REFUSED_NONCE_ENCODING: "rules={rules!r} refuses an R that is not canonically encoded",
    Verdict.REFUSED_NONCE_ORDER: "rules={rules!r} refuses an R of small order",
}


@export_from("batchsig")
@dataclass(frozen=True, eq=False)
class Ed25519(LinearScheme):
    """Ed25519, as in RFC 8032. A public key has 32 bytes, and a signature has 64.

    Args:
        rules: Whose verdicts to match on keys and signatures that are crafted to tell verifiers
            apart: `"default"`, `"rfc8032"`, `"zip215"`, `"libsodium"` or `"openssl"`.
        variant: `"pure"`, `"ctx"` or `"ph"`. With `"ph"`, pass whole messages, and not digests.
        context: At most 255 bytes. It is required for `"ctx"`, and optional for `"ph"`.

    Raises:
        ValueError: If an option is unknown, or the context does not fit the variant.
    """

    rules: str = "default"
    variant: str = "pure"
    context: bytes | None = None

    def __post_init__(self) -> None:
        context = b"" if self.context is None else as_bytes(self.context, "context")
        vars(self).update(
            rules=validate_choice("rules", self.rules, RULES),
            variant=validate_choice("variant", self.variant, ("pure", "ctx", "ph")),
            context=context or None,
        )
        if len(context) > MAX_CONTEXT_SIZE:
            raise ValueError(
                f"context has {len(context)} bytes; it may have at most {MAX_CONTEXT_SIZE}"
            )
        if context and self.variant == "pure":
            raise ValueError("pure Ed25519 has no context; use variant='ctx' or 'ph'")
        if not context and self.variant == "ctx":
            raise ValueError("variant='ctx' needs a context that is not empty")

    @cached_property
    def name(self) -> str:
        return format_scheme_name(
            "ed25519" if self.rules == "default" else f"ed25519-{self.rules}",
            {
                "variant": self.variant != "pure" and self.variant,
                "context": self.context and self.context.hex(),
            },
        )

    @cached_property
    def traits(self) -> SchemeTraits:
        return ED25519_TRAITS._replace(is_cofactorless=RULES[self.rules].cofactorless)

    @cached_property
    def capabilities(self) -> Capability:
        return Capability.PUBLIC_VERIFICATION | Capability.RANDOMIZED_SUM | Capability.MSM

    @property
    def key_rules(self) -> object:
        return "ed25519", self.rules

    @property
    def jose_algorithms(self) -> tuple[str, ...]:
        return ("EdDSA", "Ed25519") if self.variant == "pure" else ()

    @property
    def native_group(self) -> str:
        return "ed25519"

    def get_native_settings(self) -> Mapping[str, object]:
        context, is_prehash, prefix = self.context or b"", self.variant == "ph", b""
        if self.variant != "pure":  # This is dom2 of RFC 8032, section 2.
            prefix = b"SigEd25519 no Ed25519 collisions%c%c%b" % (is_prehash, len(context), context)
        return {
            "family": "ed25519",
            "prehash_message": is_prehash,
            "prefix": prefix,
            "prefix_size": len(prefix),
            **RULES[self.rules]._asdict(),
        }

    def convert_public_key(self, group: object, encoded: bytes) -> bytes | None:
        return encoded if group == "ed25519" else None

    @cached_property
    def diagnosers(self) -> Mapping[int, Diagnoser]:
        from .diagnosers import make_ed25519_diagnosers

        return make_ed25519_diagnosers()

    def explain_verdict(self, verdict: Verdict) -> str | None:
        return self._format_explanation(_EXPLANATIONS.get(verdict), rules=self.rules)
