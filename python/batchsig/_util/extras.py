"""Imports of optional dependencies, with an error that names the extra to install."""

from importlib import import_module
from typing import Any

_EXTRAS = {
    "pyarrow": "files",
    "cryptography": "keys",
    "cbor2": "keys",
    "dask": "dask",
    "distributed": "dask",
    "matplotlib": "experiments",
    "flint": "experiments",
}


class MissingExtraError(ImportError):
    """An optional dependency is not installed. The message names the package and its extra."""


def import_extra(module: str, purpose: str) -> Any:
    """Import and return `module`, or raise MissingExtraError saying that `purpose` needs it."""
    package = module.partition(".")[0]
    try:
        return import_module(module)
    except ImportError as error:
        name = "python-flint" if package == "flint" else package
        raise MissingExtraError(
            f"{purpose} needs {name}; install it, or batchsig's extra [{_EXTRAS[package]}]"
        ) from error
