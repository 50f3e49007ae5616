"""Options, fixtures and hypothesis settings that all tests share."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from batchsig import backends

pytest.register_assert_rewrite("support", "differential")

settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


def pytest_configure():
    from support.free_threading import skip_missing_peers

    skip_missing_peers()


def pytest_addoption(parser):
    add_option = parser.getgroup("differential campaign").addoption
    add_option("--campaign-rows", type=int, default=8000, help="row count for each fast scheme")
    add_option("--campaign-seed", type=int, default=0, help="seed that determines every row")


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.getreports("passed")
    lines = [
        line for report in reports for name, line in report.user_properties if name == "campaign"
    ]
    if lines:
        terminalreporter.section("differential campaign")
        terminalreporter.line("\n".join(lines))


def pytest_collection_finish():
    """Lower the recursion limit, which importing py_ecc raises beyond what the C stack holds."""
    sys.setrecursionlimit(3000)


def get_test_backends():
    """Return the back ends that the `backend` fixture runs on.

    A debug build adds checks of limb bounds, which only the SIMD back ends have. On a CPU without
    AVX-512, `emulated` replaces `avx512`.
    """
    available = backends()
    if "emulated" not in available:
        return available
    integer_backend = "avx512" if "avx512" in available else "emulated"
    return [integer_backend, *({"avx2", "neon"} & set(available))]


def pytest_report_header():
    return f"back ends: {', '.join(get_test_backends())}"


def list_backend_parameters():
    """Mark `portable`, the slowest back end, unless it is the only one."""
    best, *others = get_test_backends()
    marks = {"portable": pytest.mark.portable_rerun}
    return [best, *(pytest.param(name, marks=marks.get(name, ())) for name in others)]


@pytest.fixture(params=list_backend_parameters())
def backend(request, monkeypatch):
    monkeypatch.setenv("BATCHSIG_BACKEND", request.param)
    return request.param


@pytest.fixture(scope="module")
def call_capped():
    """Provide a function that runs calls in a subprocess with limited memory."""
    from support.memory import open_capped_process

    if sys.platform != "linux":
        pytest.skip("needs RLIMIT_AS and /proc")
    with open_capped_process() as call:
        yield call


@pytest.fixture(params=["one block", "small blocks"])
def verify_file(request, tmp_path, monkeypatch):
    """Provide a function that saves content and returns its Result and its FileRows."""
    from batchsig import batch_verify, files
    from batchsig.files import blocks, json_syntax

    if request.param == "small blocks":
        for module in (blocks, json_syntax):
            monkeypatch.setattr(module, "BLOCK_SIZE", 700)
        monkeypatch.setattr(blocks, "RUN_SIZE", 300)

    def verify_content(content, scheme="ed25519", **options):
        path = tmp_path / "rows"
        is_text = isinstance(content, str)
        path.write_bytes(content.encode(errors="surrogateescape") if is_text else content)
        rows = files.read(path, scheme, **options)
        return batch_verify(rows), rows

    return verify_content


@pytest.fixture
def run_cli(tmp_path, capsys, monkeypatch):
    """Provide a function that runs `batchsig`, and returns its status, output and errors."""
    from batchsig.cli import main

    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture
def all_backends():
    return get_test_backends()


@pytest.fixture(scope="session")
def public_vectors():
    default_directory = Path(__file__).resolve().parents[2] / "shared" / "vectors"
    directory = Path(os.environ.get("BATCHSIG_VECTORS", default_directory))
    if not directory.is_dir():
        pytest.skip("the public conformance vectors are absent; set BATCHSIG_VECTORS")
    return directory
