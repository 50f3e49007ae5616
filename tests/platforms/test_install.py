"""After each kind of installation, the README's example runs outside the checkout."""

import re
import shutil
import sys
import sysconfig
import tarfile
from functools import cache

import pytest
from support.commands import (
    CLANG,
    ROOT,
    WARNING_FLAGS,
    build_wheel,
    install_from_conda_forge,
    require_programs,
    run_checked,
)

from batchsig import backends


def test_the_sdist_has_every_source_and_test(repository, sdist):
    with tarfile.open(sdist) as archive:
        archived = {name.partition("/")[2] for name in archive.getnames()}
    tracked = run_checked("git", "ls-files", cwd=repository).splitlines()
    assert {name for name in tracked if not name.startswith(".")} <= archived


@pytest.fixture(scope="module")
def wheel(sdist, tmp_path_factory):
    """Provide a wheel that clang built, since gcc builds the other installations."""
    require_programs(CLANG)
    wheel_path = build_wheel(sdist, tmp_path_factory.mktemp("wheel"), CC=CLANG)
    assert "-cp314-abi3-" in wheel_path.name
    return wheel_path


@pytest.fixture
def git_url(repository):
    return f"git+{repository.as_uri()}"


@cache
def find_python(version, directory):
    """Return this interpreter if it has `version`, and otherwise install one in `directory`."""
    if version == sysconfig.get_python_version():
        return sys.executable
    return install_from_conda_forge(directory / version, f"python={version}") / "bin/python"


# Each version compiles the core once. 3.15 forwards flags that reserve a register as frame pointer.
@pytest.mark.parametrize(
    ("origin", "version"),
    [("wheel", "3.14"), ("wheel", "3.15"), ("sdist", "3.15"), ("git_url", "3.14")],
)
def test_the_readme_runs(request, tmp_path_factory, tmp_path, origin, version):
    bin_directory = tmp_path / "venv/bin"
    run_checked(
        find_python(version, tmp_path_factory.getbasetemp()), "-m", "venv", bin_directory.parent
    )
    run_checked(
        bin_directory / "pip",
        "install",
        request.getfixturevalue(origin),
        BATCHSIG_CFLAGS=WARNING_FLAGS,
    )
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    report = "import batchsig; print(batchsig.backends(), batchsig.__file__)"
    output = run_checked(bin_directory / "python", "-c", example + report, cwd=tmp_path)
    assert output.startswith(f"{backends()} {bin_directory.parent}")
    sample = shutil.copy(ROOT / "vectors/sample.jsonl", tmp_path)
    output = run_checked(bin_directory / "batchsig", "verify", sample, "--json", cwd=tmp_path)
    assert '"invalid": []' in output
    tests = "-m", "pytest", "-q", ROOT / "tests/arithmetic/test_backends.py"
    print_site = "import site; print(site.getsitepackages()[0])"
    site = run_checked(bin_directory / "python", "-c", print_site).strip()
    # No other test runs the build by clang.
    if origin == "wheel" and version == sysconfig.get_python_version():
        assert " passed" in run_checked(sys.executable, *tests, PYTHONPATH=site)
