"""No branch or address depends on a secret, and no secret remains in memory."""

import platform
import re
from functools import cache

import pytest
from builds import ASSURANCE_DIRECTORY, GIVEN_OBJECTS, build_release
from support.commands import CLANG, require_programs, run_checked, run_unchecked

from batchsig import backends
from batchsig._core.enums import BACKENDS

pytestmark = pytest.mark.parametrize("compiler", ["gcc"] if GIVEN_OBJECTS else ["gcc", CLANG])
WRAP_ALLOCATOR = "-Wl,--wrap=malloc,--wrap=calloc,--wrap=free"
# With lazy binding, the first call of a library function would take another path.
EAGER_BINDING = "-Wl,-z,now"


@cache
def build_harness(compiler, name):
    core, is_taint_harness = build_release(compiler), name == "taint"
    sources = (
        ASSURANCE_DIRECTORY / f"secrets/{name}.c",
        ASSURANCE_DIRECTORY / "secrets/operations.c",
    )
    objects = core.list_objects(without=["base/declassify"] if is_taint_harness else [])
    return core.compile(
        name, *sources, *objects, WRAP_ALLOCATOR if is_taint_harness else EAGER_BINDING
    )


def assert_only_the_control_leaks(*command, backend, max_count=0):
    """Run a harness, and assert that only its deliberately leaky operation is reported."""
    process = run_unchecked(*command, BACKENDS[backend])
    assert process.returncode == 0, process.stderr
    counts = [line.split(": ") for line in process.stdout.splitlines()]
    assert len(counts) > 1
    leaking = [name for name, count in counts if int(count) > max_count]
    assert leaking == ["leaking_control"], process.stderr


@pytest.mark.parametrize("backend", [name for name in backends() if name != "avx512"])
def test_branches_addresses_and_the_heap(compiler, backend):
    require_programs("valgrind")
    assert_only_the_control_leaks(
        "valgrind", "-q", build_harness(compiler, "taint"), backend=backend
    )


@pytest.mark.parametrize("backend", backends())
def test_the_stack(compiler, backend):
    """One byte may differ: the length of a DER signature."""
    assert_only_the_control_leaks(build_harness(compiler, "stack"), backend=backend, max_count=1)


@pytest.mark.skipif("avx512" not in backends(), reason="this CPU has no AVX-512 IFMA")
def test_branches_on_avx512(compiler):
    assert_only_the_control_leaks(build_harness(compiler, "steps"), backend="avx512")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has lanes")
def test_no_memory_operand_has_a_secret_mask_on_avx512(compiler):
    """Only a mint's tokens use secrets in SIMD lanes. On AVX2, valgrind detects such masks."""
    require_programs("objdump")
    (unit,) = (
        path for path in build_release(compiler).list_objects("avx512") if path.stem == "secp256k1"
    )
    listing = run_checked("objdump", "--disassemble", "--no-show-raw-insn", unit) + "\n"
    secret_functions = "op_add_secret|point_from_affine|fix_equal_x|double_point"
    functions = re.findall(rf"^\w+ <(?:{secret_functions})[.>].*?\n\n", listing, re.M | re.S)
    assert len(functions) >= 4
    assert re.findall(r".*\(.*zmm.*\{%k.*|.*zmm.*\(.*\{%k.*", "".join(functions)) == []
