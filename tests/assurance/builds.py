"""Builds the core through setup.py with a given compiler and flags, for the assurance tests."""

import os
import shlex
import shutil
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from support.commands import CLANG, ROOT, WARNING_FLAGS, require_programs, run_checked

ASSURANCE_DIRECTORY = ROOT / "tests/assurance"
# The temporary directory of a finished build, such as a wheel's, to check instead of a new build.
GIVEN_OBJECTS = os.environ.get("BATCHSIG_OBJECTS")
# Loop unrolling or full debugging information would make the build several times slower.
SANITIZERS = (
    "-O1 -DUNROLL= -gline-tables-only -fno-wrapv "
    "-fsanitize=address,undefined -fno-sanitize-recover=all"
)


class Core(NamedTuple):
    """One build of the package in `directory`, with the `compiler` and `flags` that made it."""

    directory: Path
    compiler: str
    flags: str

    @property
    def packages(self):
        """The directory to put on PYTHONPATH to import this build."""
        return self.directory / "packages"

    def list_objects(self, backend="*", without=()):
        """Return the object files of `backend`, except `without`, such as "base/declassify"."""
        paths = sorted(self.directory.glob(f"objects/{backend}/csrc/**/*.o"))
        return [path for path in paths if f"{path.parent.name}/{path.stem}" not in without]

    def compile(self, output, *arguments):
        """Run the compiler on `arguments` with this build's flags, and return the output's path."""
        flags = shlex.split(f"-std=gnu23 -O1 -fno-strict-aliasing {WARNING_FLAGS} {self.flags}")
        run_checked(
            self.compiler, *flags, f"-I{ROOT}/csrc", *arguments, "-o", self.directory / output
        )
        return self.directory / output


def build_core(name, compiler, flags=""):
    """Build the project in build/assurance/`name`, and return the `Core`."""
    require_programs(compiler)
    core = Core(ROOT / "build/assurance" / name, compiler, flags)
    shutil.rmtree(core.directory, ignore_errors=True)
    directories = "--build-lib", core.packages, "--build-temp", core.directory / "objects"
    settings = {"CC": compiler, "LDSHARED": f"{compiler} -shared"}
    settings |= {"BATCHSIG_CFLAGS": f"{WARNING_FLAGS} {flags}", "LDFLAGS": flags}
    run_checked(sys.executable, "setup.py", "build", *directories, cwd=ROOT, **settings)
    return core


@cache
def build_release(compiler):
    """Return the build by `compiler` with the flags of a release, or that of GIVEN_OBJECTS."""
    if not GIVEN_OBJECTS:
        return build_core(compiler, compiler)
    core = Core(ROOT / "build/assurance/given", compiler, "")
    shutil.rmtree(core.directory, ignore_errors=True)
    shutil.copytree(GIVEN_OBJECTS, core.directory / "objects")
    return core


@cache
def build_sanitized():
    """Return the build with ASan and UBSan."""
    return build_core("sanitized", CLANG, SANITIZERS)
