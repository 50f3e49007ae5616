"""Correctness on other CPUs, under qemu-user. Speed cannot be measured there."""

import platform
import re
import signal
import sys
import sysconfig
from typing import NamedTuple

import pytest
from support.commands import (
    CONDA_PLATFORMS,
    ROOT,
    build_wheel,
    find_test_file,
    install_cross_compiler,
    install_from_conda_forge,
    require_programs,
    run_checked,
    run_unchecked,
)

PRINT_BACKENDS = "import batchsig; print(*batchsig.backends())"
# These are the expected back ends of each CPU model. Haswell has AVX2 but no ADX, and the
# Cortex-A53 has no SHA-512 instructions.
MODELS = {
    "x86_64": {"Nehalem": "portable", "Haswell": "portable", "Broadwell": "avx2 x86-64 portable"},
    "aarch64": {
        "cortex-a53": "aarch64 portable",
        "neoverse-n1": "neon aarch64 portable",
        "max,pauth=off": "aarch64 portable",
    },
}
HOST_MACHINE = platform.machine()
# This calls a kernel through a pointer, OFFSET bytes after its entry, and then exits with 0. It has
# no C library, whose objects may lack the note.
INDIRECT_CALL = """
void p25519_mul(void *r, const void *a, const void *b);
void _start(void) {
    static long element[4];
    typeof(p25519_mul) *volatile kernel = (void *)((char *)p25519_mul + OFFSET);
    kernel(element, element, element);
    __asm__ volatile("mov x0, 0; mov x8, 93; svc 0");
}
"""


class EmulatedPython(NamedTuple):
    """A Python interpreter that runs under qemu, and the directory of its packages."""

    qemu: list
    program: object
    packages: str = ""

    def run(self, model, *arguments):
        return run_checked(
            *self.qemu, "-cpu", model, self.program, *arguments, PYTHONPATH=self.packages
        )

    def run_tests(self, model, *selection):
        output = self.run(model, "-m", "pytest", "-q", "-p", "no:cacheprovider", *selection)
        assert " passed" in output


@pytest.fixture(scope="session")
def cross_compiler(tmp_path_factory):
    """Provide the other architecture's name, its gcc and its sysroot."""
    (machine,) = set(MODELS) - {HOST_MACHINE}
    require_programs(f"qemu-{machine}")
    return machine, *install_cross_compiler(machine, tmp_path_factory.mktemp("gcc") / machine)


@pytest.fixture(scope="session")
def cross_python(cross_compiler, sdist, tmp_path_factory):
    """Provide the other architecture's name, and its Python with a cross-compiled wheel."""
    machine, compiler, sysroot = cross_compiler
    directory, version = tmp_path_factory.mktemp(machine), sysconfig.get_python_version()
    packages = f"--platform={CONDA_PLATFORMS[machine]}", f"python={version}", "libstdcxx"
    program = install_from_conda_forge(directory / "python", *packages) / f"bin/python{version}"
    tools = {"CC": compiler, "LDSHARED": f"{compiler} -shared", "CFLAGS": "-O2"}
    wheel = build_wheel(sdist, directory, _PYTHON_HOST_PLATFORM=f"linux-{machine}", **tools)
    run_checked(
        *(sys.executable, "-m", "pip", "install", "--target", directory / "packages"),
        *("--only-binary=:all:", "--python-version", version),
        *(f"--platform={tag}_{machine}" for tag in ("linux", "manylinux2014", "manylinux_2_28")),
        *(wheel, "cryptography", "hypothesis", "pytest"),
    )
    return machine, EmulatedPython(
        [f"qemu-{machine}", "-L", sysroot], program, str(directory / "packages")
    )


@pytest.mark.parametrize("model", MODELS.get(HOST_MACHINE, {}))
def test_older_cpus_execute_no_illegal_instruction(model):
    require_programs(f"qemu-{HOST_MACHINE}")
    python = EmulatedPython([f"qemu-{HOST_MACHINE}"], sys.executable)
    assert python.run(model, "-c", PRINT_BACKENDS).strip() == MODELS[HOST_MACHINE][model]
    python.run_tests(
        model, ROOT / "tests/arithmetic/test_backends.py", "-k", "sample or p256 or b163 or min-pk"
    )


@pytest.mark.skipif(HOST_MACHINE not in MODELS, reason="needs Linux on x86-64 or Arm")
def test_the_other_architecture(cross_python):
    machine, python = cross_python
    for model, expected in MODELS[machine].items():
        assert python.run(model, "-c", PRINT_BACKENDS).strip() == expected
    oldest, *_, newest = MODELS[machine]
    python.run_tests(oldest, ROOT / "tests/arithmetic/test_backends.py", "-k", "sample or p384")
    python.run_tests(newest, ROOT / "tests/arithmetic/test_backends.py")
    files = (ROOT / find_test_file(name) for name in ("field", "ecdsa_conformance"))
    python.run_tests(
        newest, *files, "-k", "not portable and (operations or rfc6979 or every_length)"
    )


@pytest.mark.skipif(HOST_MACHINE != "x86_64", reason="the Arm build is emulated only on x86-64")
def test_neon(cross_python):
    _, python = cross_python
    files = (ROOT / find_test_file(name) for name in ("field", "rounding"))
    # Emulated floating point is slow. The rounding test verifies each family of schemes.
    selection = f"neon and (operations and False and (p521 or p224) or mode and {1 << 22})"
    python.run_tests("neoverse-n1", *files, "-k", selection)


@pytest.mark.skipif(HOST_MACHINE != "x86_64", reason="needs the cross-compiler for Arm")
@pytest.mark.parametrize(("offset", "expected_status"), [(0, 0), (4, -signal.SIGILL)])
def test_the_arm_assembly_keeps_branch_protection(
    cross_compiler, tmp_path, offset, expected_status
):
    """A call that skips the landing pad must fault, which shows that BTI is enforced."""
    _, compiler, _ = cross_compiler
    source, program = tmp_path / "call.c", tmp_path / "call"
    source.write_text(INDIRECT_CALL)
    flags = "-mbranch-protection=standard", "-nostdlib", "-static", f"-DOFFSET={offset}", "-Icsrc"
    run_checked(compiler, *flags, source, "csrc/asm/aarch64.S", "-o", program, cwd=ROOT)
    objdump, readelf = (str(compiler).removesuffix("gcc") + name for name in ("objdump", "readelf"))
    assert "BTI, PAC, GCS" in run_checked(readelf, "--notes", program)
    listing = run_checked(objdump, "--disassemble", "--no-show-raw-insn", program)
    kernels = re.sub(r"<_start>:.*?\n\n", "", listing + "\n", flags=re.S)
    assert set(re.findall(r">:\n.*:\t(.*)", kernels)) == {"bti\tc"}
    assert not re.findall(r"\b(?:[wx]30|blr?|br)\b", kernels)
    process = run_unchecked("qemu-aarch64", "-cpu", "max", program, cwd=tmp_path)
    assert process.returncode == expected_status
