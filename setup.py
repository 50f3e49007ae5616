"""Build the C core, whose objects csrc/gen/objects.py lists.

BATCHSIG_DEBUG=1 adds bound checks and the `emulated` back end; BATCHSIG_CFLAGS adds flags.
"""

import os
import platform
import runpy
import shlex
import shutil
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

EXTRA_FLAGS = shlex.split(os.environ.get("BATCHSIG_CFLAGS", ""))

if sysconfig.get_platform().endswith("universal2"):
    # Flags differ by architecture, so a build targets only one: ARCHFLAGS's, or this machine's.
    architecture = os.environ.setdefault("ARCHFLAGS", f"-arch {platform.machine()}").split()[-1]
    os.environ["_PYTHON_HOST_PLATFORM"] = sysconfig.get_platform().replace(
        "universal2", architecture
    )

PLATFORM = sysconfig.get_platform()
# Free-threaded Python cannot load an abi3 extension, so it gets a wheel for each version.
WHEEL_OPTIONS = {} if sysconfig.get_config_var("Py_GIL_DISABLED") else {"py_limited_api": "cp314"}
WINDOWS = PLATFORM.startswith("win")
MACHINES = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}
MACHINE = "other" if PLATFORM == "win-arm64" else MACHINES.get(PLATFORM.split("-")[-1], "other")


class BuildCore(build_ext):
    """Compiles the core's objects in parallel, and links them into the cffi extension."""

    def build_extension(self, ext: Extension) -> None:
        if WINDOWS and not shutil.which("clang"):
            raise SystemExit("the core needs clang on the PATH; install LLVM beside Visual C++")
        if not WINDOWS:
            # Some builds of Python forward -flto. The linker would then compile the core again
            # across its objects, into code that the constant-time check has not seen.
            command = [flag for flag in self.compiler.compiler_so if not flag.startswith("-flto")]
            self.compiler.set_executable("compiler_so", command)
        objects = runpy.run_path("csrc/gen/objects.py")["list_objects"](
            MACHINE, windows=WINDOWS, debug=os.environ.get("BATCHSIG_DEBUG") == "1"
        )
        self.compiler.src_extensions = [*self.compiler.src_extensions, ".S"]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            ext.extra_objects = list(pool.map(lambda job: self.compile_object(*job), objects))
        self.force = True  # The objects were just rebuilt, perhaps with other flags.
        super().build_extension(ext)

    def compile_object(self, source: Path, directory: str, flags: list[str]) -> str:
        """Compile `source` with `flags` into a subdirectory of the build, and return its path."""
        output, flags = Path(self.build_temp, directory), ["-Icsrc", *flags, *EXTRA_FLAGS]
        if not WINDOWS:
            (object_path,) = self.compiler.compile([str(source)], str(output), extra_postargs=flags)
            return str(object_path)
        # Visual C++ has no 128-bit integers. It still builds the bindings, and links.
        output = output / source.with_suffix(".obj")
        output.parent.mkdir(parents=True, exist_ok=True)
        command = ["clang", "-fms-runtime-lib=dll", *flags, "-c", str(source), "-o", str(output)]
        subprocess.run(command, check=True)
        return str(output)


setup(
    cffi_modules=["csrc/gen/bindings.py:ffi"],
    cmdclass={"build_ext": BuildCore},
    options={"bdist_wheel": WHEEL_OPTIONS},
)
