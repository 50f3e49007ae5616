"""Skips the tests whose other library has no wheel for free-threaded Python."""

import sys
import sysconfig

import pytest

IS_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
MISSING_PEERS = {"duckdb", "nostr_sdk", "polars", "pyblst", "solders"}


class MissingPeerFinder:
    """The last finder of modules, which an import reaches only if the module is not installed."""

    def find_spec(self, name, path, target=None):
        # Other libraries probe for these modules too, and must get the usual ImportError.
        frame = sys._getframe(1)
        while frame.f_code.co_filename.startswith("<frozen importlib"):
            frame = frame.f_back
        if name in MISSING_PEERS and "site-packages" not in frame.f_code.co_filename:
            pytest.skip(f"{name} has no wheel for free-threaded Python", allow_module_level=True)


def skip_missing_peers():
    if IS_FREE_THREADED:
        sys.meta_path.append(MissingPeerFinder())
