"""Verify many digital signatures at once, and name the invalid ones."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._api.batch import Batch, SignedMessage
from ._api.key_set import KeySet
from ._api.verification import batch_verify, verify
from ._core import backends
from ._engine.methods import Method
from ._engine.reasons import Reason
from ._engine.result import InvalidSignatureError, Result
from ._engine.scheme import Scheme, SecretKey
from ._engine.steps import Step
from ._migration import install_importer
from ._schemes.ed25519 import Ed25519
from ._schemes.registry import get_scheme

if TYPE_CHECKING:
    from ._schemes.bls import BLS
    from ._schemes.cashu import BDHKE, DLEQ
    from ._schemes.dsa import ModifiedDSA
    from ._schemes.dsa_parameters import DSAParameters
    from ._schemes.ecdsa import ECDSA
    from ._schemes.exponentiation import Exponentiation
    from ._schemes.schnorr import BIP340, Schnorr

__version__ = "0.1.0"

__all__ = [
    "BDHKE",
    "BIP340",
    "BLS",
    "DLEQ",
    "ECDSA",
    "Batch",
    "DSAParameters",
    "Ed25519",
    "Exponentiation",
    "InvalidSignatureError",
    "KeySet",
    "Method",
    "ModifiedDSA",
    "Reason",
    "Result",
    "Scheme",
    "Schnorr",
    "SecretKey",
    "SignedMessage",
    "Step",
    "backends",
    "batch_verify",
    "get_scheme",
    "verify",
]

install_importer()

# Most programs need few of these, so each is imported on first use.
_SUBPACKAGES = ("pairing", "protocols", "files", "aio", "dask", "experiments")
_DEFERRED_MODULES = {
    "BDHKE": "cashu",
    "BIP340": "schnorr",
    "BLS": "bls",
    "DLEQ": "cashu",
    "DSAParameters": "dsa_parameters",
    "ECDSA": "ecdsa",
    "Exponentiation": "exponentiation",
    "ModifiedDSA": "dsa",
    "Schnorr": "schnorr",
}


def __getattr__(name: str) -> object:
    if name in _SUBPACKAGES:
        return import_module(f".{name}", __name__)
    if name in _DEFERRED_MODULES:
        return getattr(import_module(f"._schemes.{_DEFERRED_MODULES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
