"""The base class of built-in and user-defined pairing schemes, and their keys and authorities."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from .._core.pairing import PairingContext
from .._engine.scheme import SecretKey
from .._util.buffers import BytesLike, as_bytes
from .._util.exports import export_from
from .claim_scheme import ClaimScheme
from .contexts import get_current_context, get_serial_context, use_context
from .layouts import Layout, make_versioned_layout
from .secrets import Secret, use_random_source

#: The public key, message and signature of one row. The first two may be tuples.
RowValues = tuple[Any, Any, bytes]


@export_from("batchsig.pairing")
class Scheme(ClaimScheme):
    """The base class of pairing schemes on BLS12-381.

    A subclass defines `name` and `claim`. To sign, it also defines `public_key_of` and `sign`.

    Args:
        parameters: The encoded public parameters, if the scheme has a `parameter_layout`.

    Attributes:
        parameters: The same value, as bytes.

    Raises:
        ValueError: If `parameters` does not match `parameter_layout`.
    """

    #: The scheme's name, which is part of each `tag`.
    name = ""
    #: True if a row's key or message may be a tuple of values.
    takes_tuples = False
    #: The encoding of `parameters`. The default has no values.
    parameter_layout = Layout()
    #: The encoding of a secret key. `generate_key` samples one `Secret` for each of its kinds, and
    #: `load_key` and `export_secret` read and write it. The default is one secret exponent.
    secret_layout = Layout(Secret)

    def __init__(self, parameters: BytesLike = b"") -> None:
        self.parameters = as_bytes(parameters, "parameters")
        if self.parameter_layout.kinds and not self.parameters:
            raise ValueError(
                f"{self.name} needs parameters; {type(self).__name__}.setup() makes new ones"
            )
        self.public_values()

    @cached_property
    def _values_by_context(self) -> dict[PairingContext, list[Any]]:
        return {}

    def public_values(self) -> list[Any]:
        """Decode `parameters`. The result is cached.

        Returns:
            One value for each kind of `parameter_layout`.
        """
        # The attribute is read once, since a racing thread may replace it with an empty dict.
        context, values = get_current_context(), self._values_by_context
        if context not in values:
            values[context] = self.parameter_layout.unpack(self.parameters, "parameters")
        return values[context]

    def tag(self, purpose: str) -> bytes:
        """Build the domain separation tag for one of this scheme's hashes.

        Args:
            purpose: A label that differs for each hash of the scheme.

        Returns:
            The bytes of `batchsig/NAME/v1/PURPOSE`.
        """
        return f"batchsig/{self.name}/v1/{purpose}".encode()

    def public_key_of(self, *secrets: Any) -> bytes:
        """Compute the public key of a secret key. A subclass that signs overrides this.

        Args:
            *secrets: One value for each kind of `secret_layout`.

        Returns:
            The encoded public key.

        Raises:
            TypeError: If the scheme only verifies.
        """
        raise TypeError(f"{self.name} only verifies")

    def sign(self, *key_and_message: Any, **options: Any) -> bytes:
        """Compute the signature that `key.sign` returns. A subclass that signs overrides this.

        Args:
            *key_and_message: The `Key`, and the message as bytes. `key.secrets` has one value for
                each kind of `secret_layout`.
            **options: The keyword arguments of `key.sign`.

        Returns:
            The encoded signature.

        Raises:
            TypeError: If the scheme only verifies.
        """
        raise TypeError(f"{self.name} only verifies")

    def _make_key(self, *secrets: Any) -> Key:
        return Key(self, secrets)

    def generate_key(self) -> Key:
        """Generate a secret key from the operating system's randomness.

        Returns:
            The new key.

        Raises:
            TypeError: If the scheme only verifies, or if only its authority issues keys.
        """
        with use_context(get_serial_context()):
            return self._make_key(*(Secret.random() for _ in self.secret_layout.kinds))

    def load_key(self, secret: BytesLike) -> Key:
        """Load a stored secret key.

        Args:
            secret: The result of the key's `export_secret()`.

        Returns:
            The key.

        Raises:
            ValueError: If `secret` does not match `secret_layout`.
        """
        with use_context(get_serial_context()):
            return self._make_key(*self.secret_layout.unpack(as_bytes(secret, "secret"), "secret"))

    def sample_key(self, random_bytes: Callable[[int], bytes]) -> Key:
        with use_random_source(random_bytes):
            return self.generate_key()

    @classmethod
    def setup(cls, *arguments: Any, **options: Any) -> Authority:
        """Create a scheme, together with the authority that issues its keys.

        Args:
            *arguments: The positional arguments of the scheme's constructor.
            **options: The keyword arguments of the scheme's constructor.

        Returns:
            The authority, whose `scheme` is the new scheme.
        """
        return Authority(cls(*arguments, **options), ())

    def issue_key(self, authority: Authority, identity: bytes) -> Key:
        """Return the key that `authority.issue(identity)` returns."""
        return self.generate_key()

    @property
    def _identity(self) -> object:
        """The object's id, since any attribute of a user's subclass may affect its claim."""
        return id(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} scheme>"


@export_from("batchsig.pairing")
class Key(SecretKey):
    """A secret key of a pairing scheme, from `generate_key`, `load_key` or `Authority.issue`.

    Attributes:
        scheme: The scheme that this key signs for.
        secrets: One value for each kind of the scheme's `secret_layout`.
    """

    scheme: Scheme

    def __init__(self, scheme: Scheme, secrets: Sequence[Any]) -> None:
        self.scheme, self.secrets = scheme, tuple(secrets)
        self._public_key = scheme.public_key_of(*secrets)

    @property
    def public_key(self) -> bytes:
        """The public key or identity, in the encoding that the scheme's rows use."""
        return self._public_key

    def sign(self, message: BytesLike, **options: Any) -> bytes:
        """Sign a message.

        Args:
            message: The message.

        Args:
            **options: The scheme's options: `ring` for CYH and Boyen, `period` for CHP, and `after`
                for LOSSW.

        Returns:
            The encoded signature.

        Raises:
            TypeError: If the scheme only verifies, or an option is unknown or missing.
            ValueError: If the scheme rejects the value of an option.
        """
        with use_context(get_serial_context()):
            return self.scheme.sign(self, as_bytes(message, "message"), **options)

    def export_secret(self) -> bytes:
        """Copy the secret out of C memory, to store it. The copy cannot be wiped.

        Returns:
            The encoding that `scheme.load_key` takes.
        """
        return self.scheme.secret_layout.pack(*self.secrets)


@export_from("batchsig.pairing")
class Authority:
    """The holder of a scheme's master secrets, from `setup` or `load_authority`.

    Attributes:
        scheme: The scheme whose keys it issues.
        secrets: The master secrets. A scheme without parameters has none.
    """

    def __init__(self, scheme: Any, secrets: Sequence[Secret]) -> None:
        self.scheme, self.secrets = scheme, tuple(secrets)

    def issue(self, identity: BytesLike = b"") -> Key:
        """Issue a secret key to a member.

        Args:
            identity: The member's identity. Only identity-based schemes use it.

        Returns:
            The member's new key.

        Raises:
            TypeError: If `identity` is not bytes-like.
        """
        with use_context(get_serial_context()):
            key: Key = self.scheme.issue_key(self, as_bytes(identity, "identity"))
        return key

    def export_secret(self) -> bytes:
        """Copy the master secrets out of C memory, to store them. The copy cannot be wiped.

        Returns:
            The encoding that `scheme.load_authority` takes.
        """
        return make_versioned_layout(*[Secret] * len(self.secrets)).pack(*self.secrets)

    def __repr__(self) -> str:
        return f"<Authority for {self.scheme.name}>"
