"""Runs a Python script on an emulated Ice Lake CPU, since qemu and valgrind lack AVX-512.

The guest is Debian's cloud kernel with an initramfs, and has no network device. Running this file
only fills the cache with Bochs and the kernel, which takes about three minutes once.
"""

import fcntl
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE_DIRECTORY = CACHE_HOME / "batchsig/bochs-3.0"
# Debian 12 has Bochs 2.7, which computes wrong results for the core.
BOCHS_SOURCE = (
    "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] "
    "http://deb.debian.org/debian trixie main"
)
BOCHS_OPTIONS = (
    *("--with-nogui", "--enable-x86-64", "--enable-cpu-level=6", "--enable-avx", "--enable-evex"),
    *("--enable-pci", "--disable-plugins", "--disable-docbook", "--disable-readline"),
    *("--enable-all-optimizations", "CXXFLAGS=-O2 -fno-strict-aliasing"),
)
# These come from the Debian packages bochsbios, vgabios, isolinux and syslinux-common.
BIOS, VGA_BIOS = "/usr/share/bochs/BIOS-bochs-latest", "/usr/share/vgabios/vgabios.bin"
BOOT_LOADER = "/usr/lib/ISOLINUX/isolinux.bin", "/usr/lib/syslinux/modules/bios/ldlinux.c32"
BOCHS_CONFIGURATION = f"""
cpu: model=corei7_icelake_u, ips=50000000, reset_on_triple_fault=0
memory: guest=1024, host=1024
romimage: file={BIOS}, options=fastboot
vgaromimage: file={VGA_BIOS}
ata0-master: type=cdrom, path=guest.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console.txt
display_library: nogui
clock: sync=none
panic: action=fatal
# Bochs logs its speed from a signal handler, which deadlocks if it interrupts another message.
info: action=ignore
error: action=ignore
"""
# When the script exits, the kernel panics and reboots by a triple fault, which stops Bochs.
# Bochs reports FSRM although fast string operations are off, and the kernel's memmove then hangs.
KERNEL_OPTIONS = "console=ttyS0,115200 quiet panic=-1 reboot=triple mitigations=off clearcpuid=fsrm"
# NumPy's own AVX-512 loops fail under Bochs.
GUEST_ENVIRONMENT = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_NUM_THREADS": "1",
    "LD_LIBRARY_PATH": "/libraries",
}
# This runs the script in sys.argv, and then saves the module path and the files of all modules.
RECORD_MODULES = """
import importlib.util, runpy, sys
output_path = sys.argv.pop(1)
runpy.run_path(sys.argv.pop(1), run_name="__main__")
paths = list(filter(None, (getattr(m, "__file__", None) for m in list(sys.modules.values()))))
paths += list(map(importlib.util.cache_from_source, paths))
with open(output_path, "w") as file:
    print(":".join(filter(None, sys.path)), *paths, sep="\\n", file=file)
"""


def run_program(*command, **options):
    """Run `command`, and return its standard output."""
    arguments = list(map(str, command))
    process = subprocess.run(arguments, capture_output=True, text=True, **options)
    if process.returncode:
        output = process.stdout[-3000:] + process.stderr[-3000:]
        raise RuntimeError(f"{arguments[0]} exited with {process.returncode}:\n{output}")
    return process.stdout


def build_bochs(directory):
    """Build Bochs in `directory`, and return its path. The system's apt sources do not change."""
    (directory / "sources.list").write_text(BOCHS_SOURCE)
    (directory / "lists/partial").mkdir(parents=True)
    settings = {
        "Dir::Etc::SourceList": directory / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": directory / "lists",
        "Dir::Cache": directory,
    }
    apt = "apt-get", *(f"--option={name}={value}" for name, value in settings.items())
    run_program(*apt, "update")
    run_program(*apt, "source", "--download-only", "bochs", cwd=directory)
    (archive,) = directory.glob("bochs_3.0*.orig.tar.xz")
    run_program("tar", "-xf", archive, cwd=directory)
    source_directory = directory / "bochs-3.0"
    run_program("./configure", *BOCHS_OPTIONS, cwd=source_directory)
    run_program("make", f"--jobs={os.process_cpu_count()}", "bochs", cwd=source_directory)
    return source_directory / "bochs"


def download_kernel(directory):
    """Unpack Debian's cloud kernel in `directory`, and return the path of its image."""
    dependencies = run_program("apt-cache", "depends", "linux-image-cloud-amd64")
    package = re.findall(r"linux-image-\d\S+", dependencies)[0]
    run_program("apt-get", "download", package, cwd=directory)
    run_program("dpkg-deb", "--extract", *directory.glob("*.deb"), directory)
    (image,) = directory.glob("boot/vmlinuz-*")
    return image


def fill_cache():
    """Put `bochs` and `vmlinuz` in CACHE_DIRECTORY, or wait for the process that is doing so."""
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    with open(CACHE_DIRECTORY / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for name, make_file in (("vmlinuz", download_kernel), ("bochs", build_bochs)):
            if not (CACHE_DIRECTORY / name).exists():
                with tempfile.TemporaryDirectory(dir=CACHE_DIRECTORY) as directory:
                    make_file(Path(directory)).rename(CACHE_DIRECTORY / name)


def copy_file(source, destination):
    """Copy with the modification time, since Python ignores a .pyc file if that time differs."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, destination)


def build_root(root, script, input_path):
    """Copy to `root` the interpreter and each module that `script` imports on this machine."""
    listing = root.with_name("modules.txt")
    run_program(sys.executable, "-c", RECORD_MODULES, listing, script, input_path)
    module_path, *names = listing.read_text().splitlines()
    paths = [Path(name) for name in names if os.path.isfile(name)]
    interpreter = Path(sys.executable).resolve()
    for path in paths:
        copy_file(path, root / path.relative_to("/"))
    for path, name in ((interpreter, "python"), (script, "script.py"), (input_path, "input")):
        copy_file(path, root / name)

    libraries = run_program("ldd", interpreter, *(path for path in paths if path.suffix == ".so"))
    for name, path in set(re.findall(r"^\t(\S+) => (/\S+)", libraries, re.M)):
        copy_file(path, root / "libraries" / name)
    (loader,) = set(re.findall(r"^\t/(\S+) \(", libraries, re.M))
    copy_file(f"/{loader}", root / loader)

    # The first interpreter only sets the environment, which is too long for the kernel's options.
    environment = GUEST_ENVIRONMENT | {"PYTHONHOME": sys.base_prefix, "PYTHONPATH": module_path}
    arguments = ["/python", "-SuXfaulthandler", "/script.py", "/input"]
    (root / "init").write_text(
        f"#!/python -S\nimport posix\nposix.execve('/python', {arguments}, {environment})\n"
    )
    (root / "init").chmod(0o755)


def build_image(directory):
    """Make the bootable CD image guest.iso from the subdirectory `root` of `directory`."""
    root, contents = directory / "root", directory / "contents"
    for path in (*BOOT_LOADER, CACHE_DIRECTORY / "vmlinuz"):
        copy_file(path, contents / Path(path).name)
    names = "".join(f"{path.relative_to(root)}\n" for path in sorted(root.rglob("*")))
    run_program("cpio", "-o", "--format=newc", "-O", contents / "initrd", cwd=root, input=names)
    variables = f"PYTHONHOME={sys.base_prefix} LD_LIBRARY_PATH=/libraries"
    (contents / "isolinux.cfg").write_text(
        f"default /vmlinuz initrd=/initrd {KERNEL_OPTIONS} {variables}\n"
    )
    boot_options = "-b", "isolinux.bin", "-no-emul-boot", "-boot-load-size", 4, "-boot-info-table"
    run_program("genisoimage", "-quiet", *boot_options, "-o", directory / "guest.iso", contents)


def run_in_guest(directory, script, input_path, timeout):
    """Run `python script input_path` under Bochs, and return the text of the guest's console.

    The script first runs on this machine, where it must succeed and import the same modules.
    """
    fill_cache()
    build_root(directory / "root", script, input_path)
    build_image(directory)
    (directory / "bochsrc").write_text(BOCHS_CONFIGURATION)
    command = CACHE_DIRECTORY / "bochs", "-q", "-f", "bochsrc"
    process = subprocess.run(
        command, cwd=directory, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
    )
    if not (directory / "console.txt").exists():
        raise RuntimeError(f"the guest wrote nothing to its console:\n{process.stderr.decode()}")
    return (directory / "console.txt").read_text(errors="replace")


if __name__ == "__main__":
    fill_cache()
