"""The definition of the cffi module, which setup.py runs from the project's root."""

from pathlib import Path

from cffi import FFI

CSRC = Path(__file__).resolve().parent.parent
# Each header uses only the types of those before it.
HEADERS = (
    "batchsig_curves.h",
    "batchsig.h",
    "batchsig_columns.h",
    "batchsig_protocols.h",
    "batchsig_probe.h",
)


def read_declarations(*headers: Path) -> str:
    """Return the text of `headers` without the preprocessor lines, which cffi cannot parse."""
    lines = (line for header in headers for line in header.read_text("ascii").splitlines())
    return "\n".join(line for line in lines if not line.startswith("#"))


DECLARATIONS = read_declarations(*(CSRC / name for name in HEADERS))
INCLUDES = "".join(f'#include "{name}"\n' for name in HEADERS)

ffi = FFI()
ffi.cdef(DECLARATIONS)
ffi.set_source("batchsig._core._native", INCLUDES, include_dirs=["csrc"], py_limited_api=True)
