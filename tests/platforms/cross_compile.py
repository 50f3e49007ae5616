"""Build verify_batches.c for the wheels' other platforms, with Zig's clang and its C libraries.

On x86-64 Linux the programs for Windows and musl on x86-64 then run. The script takes too long
for CI, so only `tox -e cross` runs it.
"""

import os
import platform
import runpy
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Maps each target to the command that runs its programs on x86-64 Linux, or to None.
TARGETS = {
    "aarch64-macos": None,
    "x86_64-macos": None,
    "x86_64-windows-gnu": ["wine"],
    "aarch64-linux-musl": None,
    "x86_64-linux-musl": [],
}
# Zig has different flags for the Arm extensions and for tuning.
ZIG_FLAGS = {
    "-march=armv8-a+crypto": "-mcpu=generic+aes+sha2",
    "-march=armv8.2-a+crypto+sha3": "-mcpu=generic+v8_2a+sha2+sha3",
    "-mtune=skylake-avx512": "-O2",
}


def build_for_target(target, directory):
    """Build the driver for `target` in `directory`, and return its path."""
    compiler = [sys.executable, "-m", "ziglang", "cc", "-target", target]
    machine = target.partition("-")[0]
    objects = runpy.run_path(str(ROOT / "csrc/gen/objects.py"))["list_objects"](
        machine, windows="windows" in target
    )

    def compile_object(index):
        source, _, flags = objects[index]
        flags = [ZIG_FLAGS.get(flag, flag) for flag in flags]
        output = directory / f"{index}.o"
        command = [*compiler, "-Icsrc", *flags, "-Wall", "-Wextra", "-Werror", "-c", source]
        subprocess.run([*command, "-o", output], cwd=ROOT, check=True)
        return output

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        object_paths = list(pool.map(compile_object, range(len(objects))))
    driver = directory / ("driver.exe" if "windows" in target else "driver")
    inputs = "tests/platforms/verify_batches.c", *object_paths
    subprocess.run([*compiler, "-std=gnu23", "-Icsrc", *inputs, "-o", driver], cwd=ROOT, check=True)
    return driver


def run_driver(target, driver):
    """Run `driver` if this machine can, and return a description of the result."""
    runner = TARGETS[target]
    if runner is None or (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return "compiled and linked, but not run"
    if runner and not shutil.which(runner[0]):
        raise SystemExit(f"{target} needs the program {runner[0]} on the PATH")
    environment = os.environ | {"WINEPREFIX": str(driver.with_name("wine")), "WINEDEBUG": "-all"}
    process = subprocess.run([*runner, driver], env=environment, stdout=subprocess.PIPE, text=True)
    if runner == ["wine"]:  # The server writes to the prefix for a few seconds more.
        subprocess.run(["wineserver", "--wait"], env=environment, check=True)
    if process.returncode:
        raise SystemExit(f"{process.stdout}{target}: the driver exited with {process.returncode}")
    return f"{process.stdout.count('passed')} pairs of a curve and a back end passed"


if __name__ == "__main__":
    for name in sys.argv[1:] or TARGETS:
        with tempfile.TemporaryDirectory() as temporary:
            print(
                f"{name}: {run_driver(name, build_for_target(name, Path(temporary)))}", flush=True
            )
