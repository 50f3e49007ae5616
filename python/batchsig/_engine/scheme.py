"""The base class of all schemes, and their secret keys."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, SupportsIndex

from .._columns.column import Column
from .._columns.slices import RowInput
from .._core import Verdict
from .._util.buffers import BytesLike, as_bytes
from .._util.exports import export_from, is_exported
from .job import Job
from .methods import Capability, Method, list_methods
from .randomizers import Sampler

if TYPE_CHECKING:
    from .diagnoses import Diagnoser


@export_from("batchsig")
class Scheme(ABC):
    """A signature scheme with all its options fixed.

    A scheme is immutable and can be hashed. Get one from `get_scheme`, or from the constructor of a
    subclass such as `ECDSA`. Every `scheme` parameter accepts a `Scheme` or its name.
    """

    #: True if a row's key or message may be a tuple of values.
    takes_tuples = False

    @property
    @abstractmethod
    def name(self) -> str:
        """The name and options from which `get_scheme` returns this scheme."""

    @property
    def methods(self) -> tuple[str, ...]:
        """The names of the verification methods that apply to this scheme."""
        return list_methods(self.capabilities)

    def generate_key(self) -> SecretKey:
        """Generate a secret key from the operating system's randomness.

        Returns:
            The new key.
        """
        return self.sample_key(os.urandom)

    @abstractmethod
    def load_key(self, secret: BytesLike) -> SecretKey:
        """Load a stored secret key.

        Args:
            secret: The result of the key's `export_secret()`.

        Returns:
            The key.

        Raises:
            ValueError: If `secret` has the wrong size or is out of range.
        """

    def load_public_key(self, key: Any) -> bytes:
        """Convert a public key from a standard container. This needs the `keys` extra.

        Args:
            key: A public key or an X.509 certificate in PEM or DER; a JWK as a dict or as text; a
                COSE key as a dict or as CBOR; an OpenSSH line; a `did:key`; or a key object of
                `cryptography` or PyNaCl. A certificate is not validated.

        Returns:
            The key in the encoding that this scheme's rows use.

        Raises:
            ValueError: If `key` is malformed, is over 1 MiB, or belongs to another curve or group;
                or if it is a JWK or a COSE key that is private, or whose `use`, `key_ops` or `alg`
                rules out verifying under this scheme.
        """
        from .._util.public_keys import parse_public_key

        parsed = parse_public_key(key)
        encoded = self.convert_public_key(parsed.group, parsed.encoded)
        if encoded is None:
            raise ValueError(f"this {parsed.kind} key is not one for {self.name}")
        if parsed.algorithm is not None and parsed.algorithm not in self.jose_algorithms:
            raise ValueError(
                f"the key's alg is {parsed.algorithm[:30]!r}, which is not {self.name}"
            )
        return encoded

    # The members from here on are the interface between a scheme and the package's other layers.

    #: The size of the auxiliary randomness that `SecretKey.sign` takes.
    aux_size = 0

    @property
    @abstractmethod
    def capabilities(self) -> Capability:
        """What this scheme offers to methods, which decides `methods`."""

    @property
    @abstractmethod
    def group_order(self) -> int:
        """The order of the scheme's group."""

    @property
    def has_cheap_negation(self) -> bool:
        """True if inverting a group element costs almost nothing, so that digits may be signed."""
        return True

    @property
    def jose_algorithms(self) -> tuple[str, ...]:
        """The values of a JWK's `alg` that name this scheme."""
        return ()

    @property
    @abstractmethod
    def key_rules(self) -> object:
        """A value that is equal for two schemes only if they decode and validate keys alike."""

    def validate_method(self, method: Method, sampler: Sampler) -> None:
        """Raise ValueError if `method`, with its options, does not apply to this scheme."""
        if method.name not in self.methods:
            raise ValueError(
                f"method {method.name} does not apply to {self.name}; "
                f"choose from {', '.join(self.methods)}"
            )
        if method.spec.has_sparse_randomizers:
            sampler.choose_sparse_parameters(method, self, 1)

    @abstractmethod
    def verify_row(self, key: Any, message: Any, signature: bytes) -> bool:
        """Return True if one row, whose values are immutable and not missing, is valid."""

    @abstractmethod
    def open_job(self, rows: RowInput, method: Method) -> Job:
        """Parse `rows` into a job on which `method` can run. The caller must close it."""

    @abstractmethod
    def estimate_row_seconds(self, method: Method) -> float:
        """Return a rough time for one row of the worst input. It sets the size of chunks."""

    @abstractmethod
    def explain_verdict(self, verdict: Verdict) -> str | None:
        """Return this scheme's explanation of `verdict`, or None to use the generic one."""

    @cached_property
    def diagnosers(self) -> Mapping[int, Diagnoser]:
        """By verdict, the function that diagnoses a row. It is built for the first invalid row."""
        from .value_forms import make_diagnosers

        return make_diagnosers()

    @abstractmethod
    def decode_keys(self, keys: Column, key_count: int, max_table_bytes: int) -> Any:
        """Return what a KeySet holds for the current back end. It has `table_bytes`."""

    @abstractmethod
    def sample_key(self, random_bytes: Callable[[int], bytes]) -> SecretKey:
        """Return a new secret key whose randomness comes from `random_bytes`."""

    def convert_public_key(self, group: object, encoded: bytes) -> bytes | None:
        """Return a standard key in this scheme's encoding, or None if `group` is another group.

        `group` is the name of a curve or of a group of BLS12-381, or DSA's (p, q, g).
        """
        return None

    def strip_secrets(self) -> Scheme:
        """Return a scheme that explains verdicts as this one does, and holds no secret key."""
        return self

    def _get_constructor_arguments(self) -> dict[str, Any]:
        """Return the keyword arguments that build an equal scheme. The default fits a dataclass."""
        instance: Any = self
        return {field.name: getattr(self, field.name) for field in fields(instance) if field.init}

    @property
    def _identity(self) -> object:
        """A value that is equal for two schemes only if they give every row the same verdict."""
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scheme) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __str__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: object) -> Scheme:
        return self

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if not is_exported(type(self)):  # The constructor of a user's subclass is unknown.
            return super().__reduce_ex__(protocol)
        return partial(type(self), **self._get_constructor_arguments()), ()

    def __getstate__(self) -> dict[str, object]:
        """Return the attributes without the cached ones, which may hold C pointers."""
        return {
            name: value
            for name, value in vars(self).copy().items()  # Another thread may cache a value.
            if not isinstance(getattr(type(self), name, None), cached_property)
        }


class ScalarKeyScheme(Scheme):
    """A scheme whose secret key is one number."""

    @property
    @abstractmethod
    def scalar_size(self) -> int:
        """The size of that number in bytes."""

    @abstractmethod
    def _try_load_key(self, secret: bytes, is_random: bool) -> SecretKey | None:
        """Return the key, or None if `secret` is out of range.

        If `is_random`, the top bits that the group's order does not have are cleared first.
        """

    def sample_key(self, random_bytes: Callable[[int], bytes]) -> SecretKey:
        while (key := self._try_load_key(random_bytes(self.scalar_size), is_random=True)) is None:
            pass
        return key

    def load_key(self, secret: BytesLike) -> SecretKey:
        secret = as_bytes(secret, "secret")
        if len(secret) != self.scalar_size:
            raise ValueError(
                f"a secret for {self.name} has {self.scalar_size} bytes, not {len(secret)}"
            )
        key = self._try_load_key(secret, is_random=False)
        if key is None:
            raise ValueError("the secret must be above 0 and below the order of the group")
        return key


def format_scheme_name(base_name: str, options: Mapping[str, object]) -> str:
    """Return `base_name`, followed by each option whose value is not None or False."""
    pairs = [
        f"{key}={'true' if value is True else value}" for key, value in options.items() if value
    ]
    return f"{base_name}:{','.join(pairs)}" if pairs else base_name


class Signer(Protocol):
    """Holds a secret in C memory, and signs with it."""

    public_key: bytes

    def export(self) -> bytes:
        """Return a copy of the secret."""

    def sign(self, message: bytes, extra: bytes) -> bytes:
        """Return the signature, or b"" if `message` has the wrong form."""


@export_from("batchsig")
class SecretKey:
    """A secret key, from `scheme.generate_key()` or `scheme.load_key()`.

    The secret stays in C memory, which is wiped when the key is collected. A key cannot be pickled;
    store the result of `export_secret()` instead.

    Attributes:
        scheme: The scheme that this key signs for.
    """

    __slots__ = ("scheme", "signer")

    def __init__(self, scheme: Scheme, signer: Signer) -> None:
        self.scheme = scheme
        self.signer = signer

    @property
    def public_key(self) -> bytes:
        """The public key, in the encoding that the scheme's rows use."""
        return self.signer.public_key

    def sign(self, message: BytesLike, *, aux: BytesLike | None = None) -> bytes:
        """Sign a message, deterministically and in constant time.

        Args:
            message: The message, or its digest if the scheme is prehashed.
            aux: For Schnorr signatures, the 32 bytes of auxiliary randomness of BIP-340. The
                default is all zeros.

        Returns:
            The signature, in the scheme's encoding.

        Raises:
            ValueError: If `aux` has the wrong size, or the scheme requires another form of message.
        """
        aux_size = self.scheme.aux_size
        extra = bytes(aux_size) if aux is None else as_bytes(aux, "aux")
        if len(extra) != aux_size:
            raise ValueError(f"aux for {self.scheme.name} has {aux_size} bytes, not {len(extra)}")
        # The message is copied, because one that changed between its two hashes would leak the key.
        signature = self.signer.sign(as_bytes(message, "message"), extra)
        if not signature:
            raise ValueError(self.scheme.explain_verdict(Verdict.MESSAGE_FORM))
        return signature

    def export_secret(self) -> bytes:
        """Copy the secret out of C memory, to store it. The copy cannot be wiped.

        Returns:
            What `scheme.load_key` takes: the seed for Ed25519, and otherwise the big-endian scalar.
        """
        return self.signer.export()

    def __repr__(self) -> str:
        return f"<SecretKey for {self.scheme.name}, public key {self.public_key.hex()}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a secret key cannot be pickled; store export_secret() instead")
