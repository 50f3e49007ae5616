"""The policy on which schemes a file may select for its own rows."""

from collections.abc import Iterable

from .._engine.reasons import Reason
from .._engine.rejections import Rejection
from .._engine.scheme import Scheme
from .._schemes.ecdsa import ECDSA
from .._schemes.ed25519 import RULES, Ed25519
from .._schemes.registry import UnknownSchemeError, describe_unknown_scheme, parse_scheme_name
from .._schemes.schnorr import Schnorr

# A result keeps every distinct explanation, so only so many may quote the cell.
MAX_QUOTED_NAMES = 100
_MAX_CACHED_NAMES = 1024

_NO_SCHEME = Rejection(
    Reason.MALFORMED_RECORD, "the row names no scheme; add one, or use `--scheme`"
)
_UNQUOTED_REFUSAL = Rejection(
    Reason.REFUSED, "the row names a scheme that is unknown, or that needs `--allow-scheme`"
)


def is_plain_signature_scheme(scheme: Scheme) -> bool:
    """Return True if `scheme` passes only when the key's owner signed exactly the message.

    This is an allow-list, so a new scheme or option is refused until it is added here. ECDSA's
    `encoding` and `low_s` are safe, because each form still has to satisfy the ECDSA equation for
    the hash of the message. Reading a key's bytes on another of these curves is safe too: it gives
    a point of large order whose discrete logarithm nobody knows.
    """
    if isinstance(scheme, Ed25519):
        return scheme == Ed25519(scheme.rules) and not RULES[scheme.rules].allow_small_order
    if isinstance(scheme, ECDSA):
        return scheme == ECDSA(scheme.curve, encoding=scheme.encoding, low_s=scheme.low_s)
    if isinstance(scheme, Schnorr):
        return scheme == Schnorr(scheme.curve)
    # The pairing code is slow to import, and most files need none of it.
    from .._schemes.bls import BLS

    return isinstance(scheme, BLS) and scheme == BLS(scheme.variant, scheme.suite)


class SchemePolicy:
    """Resolves `scheme` cells in bounded memory.

    Args:
        allowed_schemes: The schemes to accept in addition to the plain signature schemes.
    """

    def __init__(self, allowed_schemes: Iterable[Scheme]) -> None:
        # Every spelling of a scheme resolves to the same object.
        self._accepted = {scheme: scheme for scheme in allowed_schemes}
        self._quoted_refusals: dict[str, Rejection] = {}
        self._unknown_name_count = 0
        self._cache: dict[str, Scheme | Rejection] = {}

    def resolve_cell(self, cell: object) -> Scheme | Rejection:
        """Return the scheme that `cell` names, or the verdict on its row if it may not be used."""
        if not isinstance(cell, str) or not cell or cell.isspace():
            return _NO_SCHEME
        outcome = self._cache.get(cell)
        if outcome is None:
            outcome = self._resolve_name(cell)
            if len(self._cache) < _MAX_CACHED_NAMES and len(cell) < 256:
                self._cache[cell] = outcome
        return outcome

    def _resolve_name(self, name: str) -> Scheme | Rejection:
        try:
            scheme = parse_scheme_name(name)
        except UnknownSchemeError:
            return self._refuse_unknown_name(name)
        except ValueError as error:
            return self._refuse(str(error))
        if scheme in self._accepted or is_plain_signature_scheme(scheme):
            return self._accepted.setdefault(scheme, scheme)
        return self._refuse(
            f"the row names {scheme.name[:200]!r}, which is not a plain signature scheme; "
            "if you expect it, pass `--allow-scheme` (allow_schemes in Python) or `--scheme`"
        )

    def _refuse_unknown_name(self, name: str) -> Rejection:
        """Suggest a name only for the first few, because a file may have a new one in each row."""
        self._unknown_name_count += 1
        if self._unknown_name_count > MAX_QUOTED_NAMES:
            return _UNQUOTED_REFUSAL
        return self._refuse(describe_unknown_scheme(name))

    def _refuse(self, explanation: str) -> Rejection:
        if len(self._quoted_refusals) < MAX_QUOTED_NAMES:
            self._quoted_refusals.setdefault(explanation, Rejection(Reason.REFUSED, explanation))
        return self._quoted_refusals.get(explanation, _UNQUOTED_REFUSAL)
