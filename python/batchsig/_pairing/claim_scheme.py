"""The adapter between the Scheme interface and schemes that state a claim about pairings."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._columns.column import Column
from .._columns.slices import RowInput, RowList
from .._core import Verdict, get_backend
from .._core.decode_errors import DecodeError
from .._core.pairing import get_pairing_context
from .._engine.job import INDIVIDUAL_PLAN
from .._engine.methods import Capability, Method, MethodKind
from .._engine.randomizers import Sampler
from .._engine.scheme import Scheme
from .claims import Claim, validate_booleans
from .contexts import BATCHES_SUBGROUP_TESTS, use_context
from .job import PairingJob
from .layouts import Layout
from .rows import DecodedKeys, Rows, select_values
from .scalars import ORDER

_CAPABILITIES = Capability.PUBLIC_VERIFICATION | Capability.RANDOMIZED_SUM | Capability.PAIRING
_EXPLANATIONS = {
    Verdict.KEY_LENGTH: "the public key is not {key} bytes long",
    Verdict.KEY_PREFIX: "the public key has an unknown version, or a point that is not compressed",
    Verdict.KEY_RANGE: "a number in the public key is out of range",
    Verdict.KEY_OUTSIDE_GROUP: "the public key is not in the group of prime order",
    Verdict.KEY_IDENTITY: "the public key, or the sum of the keys, is the identity",
    Verdict.KEY_COUNT: (
        "the tuple has too few public keys, or more than the limit of {max_members}"
    ),
    Verdict.KEY_UNPROVEN: "the parts of the public key are inconsistent, or its proof fails",
    Verdict.SIGNATURE_LENGTH: "the signature has the wrong length for {name}",
    Verdict.SIGNATURE_POINT: (
        "the signature has an unknown version, wrong flags or a number out of range"
    ),
    Verdict.SIGNATURE_OFF_CURVE: "the signature has a point that is not on the curve",
    Verdict.SIGNATURE_OUTSIDE_GROUP: "the signature is not in the group of prime order",
    Verdict.SIGNATURE_IDENTITY: "the signature contains the identity",
    Verdict.MESSAGE_FORM: (
        "the row has the wrong number of messages for {name}, or more than {max_members}"
    ),
    Verdict.REFUSED_UNKNOWN_KEY: "the public key belongs to another group",
    Verdict.REFUSED_REPEATED_KEY: "a key occurs twice in the row, which would allow a forgery",
    Verdict.REFUSED_REVOKED: "the signer is revoked",
}


class ClaimScheme(Scheme):
    """A scheme that states its claim over whole columns, and has no batching code of its own."""

    #: The encoding of a public key, which `rows.parse_keys()` decodes.
    key_layout = Layout(bytes)
    #: The maximum length of a tuple of keys or messages. A row with a longer one is malformed.
    most_members = 1 << 12

    @property
    def capabilities(self) -> Capability:
        return _CAPABILITIES

    @property
    def group_order(self) -> int:
        return ORDER

    @abstractmethod
    def claim(self, rows: Rows) -> Claim:
        """State the equations that each valid row satisfies.

        Args:
            rows: The keys, messages and signatures of a chunk of rows.

        Returns:
            A comparison of pairings over whole columns, such as `e(s, g2) == e(h, x)`, or
            several such comparisons that are joined by `&`.
        """

    def check_keys(self, *columns: Any) -> NDArray[np.bool_] | bool:
        """Test well-formed public keys further. The default accepts all of them.

        It runs once for each distinct key of a chunk or `KeySet`. A row whose key fails has the
        reason `malformed-key`.

        Args:
            *columns: The decoded keys, as one column for each kind of `key_layout`.

        Returns:
            A bool for each key that is True if the key is acceptable, or one bool for all keys.
        """
        return True

    @property
    def _checks_keys(self) -> bool:
        """True if the subclass overrides `check_keys`."""
        return type(self).check_keys is not ClaimScheme.check_keys

    def _parse_and_check_keys(self, keys: Sequence[bytes]) -> tuple[list[Any], NDArray[np.uint8]]:
        """Return the columns of `key_layout`, and a DecodeError code for each key."""
        columns, error_codes = self.key_layout.parse(keys)
        if self._checks_keys:
            well_formed = np.flatnonzero(error_codes == DecodeError.NONE)
            if len(well_formed):
                is_valid = self.check_keys(
                    *(select_values(column, well_formed) for column in columns)
                )
                error_codes[well_formed] = np.where(
                    validate_booleans("the result of check_keys", is_valid),
                    DecodeError.NONE,
                    DecodeError.UNPROVEN,
                )
        return columns, error_codes

    def _make_job(self, source: RowInput, is_baseline: bool) -> PairingJob:
        rows = Rows(source, self._parse_and_check_keys, is_baseline, self.most_members)
        with use_context(get_pairing_context(get_backend(), is_baseline)):
            return PairingJob(rows, self.claim(rows), self)

    def open_job(self, rows: RowInput, method: Method) -> PairingJob:
        with BATCHES_SUBGROUP_TESTS.set(method.spec.kind is not MethodKind.EXACT):
            return self._make_job(rows, method.spec.is_baseline)

    def verify_row(self, key: Any, message: Any, signature: bytes) -> bool:
        source = RowList([key, message, signature], [0] * 3)
        job = self._make_job(source, False)
        if job.pending_count:
            job.verify_pending(INDIVIDUAL_PLAN.method)
        return not job.verdicts[0]

    def validate_method(self, method: Method, sampler: Sampler) -> None:
        super().validate_method(method, sampler)
        if method.spec.kind is MethodKind.EXACT:
            for option in method.spec.options:
                if getattr(method, option):
                    raise ValueError(f"{option} does not apply to {self.name}; leave it out")

    def estimate_row_seconds(self, method: Method) -> float:
        """Return a time per row that keeps chunks long enough to amortize a combined check."""
        lanes = 1 if method.spec.is_baseline else get_pairing_context(get_backend(), False).lanes
        return {8: 1.9e-4, 4: 1.9e-4, 1: 7e-4}[lanes]

    @property
    def key_rules(self) -> object:
        """The key layout, and the scheme's identity, since `check_keys` may read any attribute."""
        scheme_identity = self._identity if self._checks_keys else None
        return scheme_identity, self.key_layout.kinds, self.key_layout.prefix

    def decode_keys(self, keys: Column, key_count: int, max_table_bytes: int) -> DecodedKeys:
        values = keys.get_values(key_count)
        is_missing = np.array([key is None for key in values], np.bool_)
        # The result outlives the call that may have triggered it, so its tests are exact.
        with (
            use_context(get_pairing_context(get_backend(), False)),
            BATCHES_SUBGROUP_TESTS.set(False),
        ):
            return DecodedKeys(
                *self._parse_and_check_keys([key or b"" for key in values]), is_missing
            )

    def explain_verdict(self, verdict: Verdict) -> str | None:
        fields = {"name": self.name, "key": self.key_layout.size, "max_members": self.most_members}
        return _EXPLANATIONS.get(verdict, "").format(**fields) or None
