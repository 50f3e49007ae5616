"""The base class of schemes whose rows the core parses into relations u*G + v*Q = R."""

from abc import abstractmethod
from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import Any, Self

from .._columns.column import Column
from .._columns.slices import RowInput
from .._core import NativeJob, NativeKey, NativeKeySet, NativeScheme, Subgroup, get_backend
from .._engine.job import Job
from .._engine.methods import Capability, Method
from .._engine.scheme import ScalarKeyScheme, SecretKey
from .costs import CurveCosts
from .job import LinearJob
from .modular_costs import ModularCosts
from .traits import SchemeTraits

# More rows than this are always faster in SIMD lanes.
MAX_SERIAL_ROWS = 5


class LinearScheme(ScalarKeyScheme):
    """A scheme that csrc/scheme parses and signs. This class runs it on an elliptic curve."""

    @property
    @abstractmethod
    def traits(self) -> SchemeTraits:
        """The properties that the cost model needs."""

    @property
    @abstractmethod
    def native_group(self) -> str | Subgroup:
        """The key of the scheme's curve, or its subgroup of Z_p*."""

    @abstractmethod
    def get_native_settings(self) -> Mapping[str, object]:
        """Return the fields of the core's batchsig_scheme, with enum members by name."""

    @cached_property
    def capabilities(self) -> Capability:
        return self.traits.derive_capabilities()

    @cached_property
    def group_order(self) -> int:
        return self.get_native().group_order

    @property
    def has_cheap_negation(self) -> bool:
        return not self.traits.modulus_bits

    @property
    def scalar_size(self) -> int:
        return -(-self.traits.order_bits // 8)

    @property
    def coordinate_size(self) -> int:
        """The size in bytes of one coordinate of a point."""
        return self.scalar_size

    @cached_property
    def _native_by_backend(self) -> dict[str, NativeScheme]:
        return {}

    def _build_native(self, backend: str, **options: Any) -> NativeScheme:
        return NativeScheme(self.native_group, backend, self.get_native_settings(), **options)

    def get_native(self) -> NativeScheme:
        """Return the core's form of this scheme on the current back end."""
        backend = get_backend()
        return self._native_by_backend.get(backend) or self._native_by_backend.setdefault(
            backend, self._build_native(backend)
        )

    def copy_with_op_counters(self) -> Self:
        """Return an equal scheme that runs on one lane, and has `get_native().op_counters`."""
        counting: Self = copy(self)
        backend = get_backend()
        native = self._build_native(backend, counts_operations=True)
        counting._native_by_backend[backend] = native
        return counting

    def verify_row(self, key: Any, message: Any, signature: bytes) -> bool:
        return self.get_native().verify(key, message, signature)

    def _prefers_one_lane(self, rows: RowInput, lanes: int) -> bool:
        """Return True if `rows` run faster on one lane than in a padded block of `lanes` lanes."""
        traits, row_count = self.traits, rows.row_count
        if row_count > MAX_SERIAL_ROWS or rows.key_cache is not None:  # One lane has no combs.
            return False
        if traits.modulus_bits:  # With IFMA, one long product already fills a vector.
            return True
        # A row with R or an endomorphism has two short scalars, so two such rows fill four lanes.
        if row_count == 2 and not (
            traits.has_r_point or traits.has_endomorphism or traits.is_binary
        ):
            return lanes == 4
        return row_count == 1

    def open_job(self, rows: RowInput, method: Method) -> Job:
        native = self.get_native()
        is_serial = method.spec.is_baseline or self._prefers_one_lane(rows, native.lanes)
        job = NativeJob(native, rows.bind(), rows.row_count, is_serial)
        costs = self._make_cost_model(1 if is_serial else native.lanes, job.counters.comb_width)
        return LinearJob(job, native.serial_backend if is_serial else native.backend, self, costs)

    def _make_cost_model(self, lanes: int, comb_width: int = 0) -> CurveCosts | ModularCosts:
        model_class = ModularCosts if self.traits.modulus_bits else CurveCosts
        return model_class(self.traits, lanes, comb_width)

    def estimate_row_seconds(self, method: Method) -> float:
        return self._make_cost_model(self.get_native().lanes).estimate_row_seconds(method)

    def decode_keys(self, keys: Column, key_count: int, max_table_bytes: int) -> NativeKeySet:
        return NativeKeySet(self.get_native(), keys, key_count, max_table_bytes)

    def _try_load_key(self, secret: bytes, is_random: bool) -> SecretKey | None:
        key = NativeKey(self.get_native(), secret, is_random=is_random)
        return SecretKey(self, key) if key.is_in_range else None

    def copy_key(self, key: SecretKey) -> SecretKey:
        """Return `key`, which is on this scheme's group, as a key of this scheme.

        The secret is copied from C memory to C memory.
        """
        return SecretKey(self, NativeKey(self.get_native(), get_native_key(key), is_random=False))

    def _format_explanation(self, template: str | None, **values: object) -> str | None:
        """Fill in `values` and the sizes `scalar`, `compressed` and `uncompressed`."""
        return template and template.format(
            scalar=self.scalar_size,
            compressed=1 + self.coordinate_size,
            uncompressed=1 + 2 * self.coordinate_size,
            **values,
        )


def get_native_key(key: SecretKey) -> NativeKey:
    """Return the C memory behind a secret key of a LinearScheme."""
    assert isinstance(key.signer, NativeKey)
    return key.signer
