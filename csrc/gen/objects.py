"""Lists the object files of the C core: csrc/units once for each back end, and the rest once."""

from pathlib import Path
from typing import NamedTuple

CSRC = Path(__file__).resolve().parent.parent
COMMON_FLAGS = [
    "-std=gnu23",
    "-O2",
    "-fvisibility=hidden",
    "-fno-strict-aliasing",  # The code above the units treats field blocks as untyped memory.
]
_ADX = ["-mbmi", "-mbmi2", "-mpclmul"]
_AVX512 = [f"-mavx512{feature}" for feature in ("f", "bw", "dq", "vl", "ifma")]
_ARM_CRYPTO = ["-march=armv8-a+crypto"]
# The flags of each back end, by machine. api/cpu.c must detect every extension named here.
_BACKENDS = {
    "x86_64": {
        "avx512": [*_AVX512, "-mvpclmulqdq", *_ADX],
        # With other tuning, gcc copies elements in 128-bit halves, and the next load stalls.
        "avx2": ["-mavx2", "-mfma", "-ffp-contract=off", "-mtune=skylake-avx512", *_ADX],
        # A vector load of words that a kernel has just stored stalls.
        "x86_64": ["-fno-tree-vectorize", *_ADX],
    },
    "aarch64": {"neon": ["-ffp-contract=off"], "aarch64": _ARM_CRYPTO},
}
_ARM_FILES = {"sha256_arm": _ARM_CRYPTO, "sha512_arm": ["-march=armv8.2-a+crypto+sha3"]}

_CURVE_UNITS = (
    *("ed25519", "p256", "secp256k1", "p384", "p521", "bls12_g1"),
    *(f"montgomery{bits}" for bits in (192, 256, 384, 512, 560)),
)
_SCALAR_UNITS = ("scalars308", "scalars448", "scalars576")
_BINARY_UNITS = tuple(f"binary{degree}" for degree in (163, 233, 283, 409, 571))
_MODULAR_UNITS = ("modular1024", "modular2048", "modular3072")
# Maps each unit to the stem of the file in csrc/units that defines it.
UNITS = {
    **{unit: unit for unit in (*_CURVE_UNITS, *_SCALAR_UNITS, *_BINARY_UNITS, *_MODULAR_UNITS)},
    **dict.fromkeys(("bls12_g2", "bls12_gt", "bls12_packed"), "bls12"),
}
# These run faster on one lane than on four, or need more than four lanes.
_ONE_LANE_UNITS = {*_SCALAR_UNITS, *_MODULAR_UNITS, "bls12_packed"}
# The units that each back end leaves to its one-lane back end. `neon` has only prime fields.
_OMITTED_UNITS = {"avx2": _ONE_LANE_UNITS, "neon": {*_ONE_LANE_UNITS, *_BINARY_UNITS, "hashes"}}


class Object(NamedTuple):
    """One compilation: a `source` relative to the project's root, and its output `directory`."""

    source: Path
    directory: str
    flags: list[str]


def generate_unit_lists() -> list[str]:
    """Return the lines of group/unit_list.h, whose macros apply X to the name of each unit."""
    unit_lists = {"EACH_UNIT": list(UNITS)} | {
        f"EACH_{backend.upper()}_UNIT": [unit for unit in UNITS if unit not in omitted]
        for backend, omitted in _OMITTED_UNITS.items()
    }
    lines = ["#pragma once"]
    for macro, units in unit_lists.items():
        lines += ["", f"#define {macro}(X) \\", " \\\n".join(f"    X({unit})" for unit in units)]
    return lines


def _list_unit_sources(backend: str) -> list[Path]:
    """Return the files of csrc/units that are compiled for `backend`."""
    sources = UNITS | {"backend": "backend", "hashes": "hashes"}
    names = {name for unit, name in sources.items() if unit not in _OMITTED_UNITS.get(backend, ())}
    return [Path(f"csrc/units/{name}.c") for name in sorted(names)]


def list_objects(machine: str, *, windows: bool = False, debug: bool = False) -> list[Object]:
    """Return the compilations for `machine`: "x86_64", "aarch64", or any other for portable C.

    `windows` leaves out the assembly, and `debug` adds assertions and the emulated back end.
    """
    backends = {**_BACKENDS.get(machine, {}), "portable": [], **({"emulated": []} if debug else {})}
    common = [*COMMON_FLAGS, "-DBATCHSIG_DEBUG" if debug else "-g0"]
    sources = sorted(path.relative_to(CSRC.parent) for path in CSRC.rglob("*.[cS]"))
    file_flags = _ARM_FILES if machine == "aarch64" else {}
    return [
        Object(path, name, [*common, f"-DBACKEND={name}", f"-DBACKEND_{name.upper()}", *flags])
        for name, flags in backends.items()
        for path in _list_unit_sources(name)
    ] + [
        Object(path, "shared", [*common, *file_flags.get(path.stem, [])])
        for path in sources
        if path.parent.name != "units"
        and (path.suffix == ".c" or (path.stem == machine and not windows))
    ]
