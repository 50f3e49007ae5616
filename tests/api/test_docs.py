"""The manual's examples run, its links resolve, and its reference covers the public API."""

import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    f"{page.name}-{number}": code
    for page in PAGES
    if page.name != "protocols.md"  # tests/protocols runs those examples, with the files they read.
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}
PUBLIC_MODULES = [
    "batchsig",
    "batchsig.aio",
    "batchsig.cli",
    "batchsig.dask",
    "batchsig.experiments",
    "batchsig.files",
    "batchsig.pairing",
    "batchsig.protocols",
]


def parse_reference():
    """Map each dotted name that docs/reference.md shows to whether it shows its parameters."""
    page, entries = (ROOT / "docs/reference.md").read_text("utf-8"), {}
    for name, options in re.findall(r"^::: (\S+)\n((?: .*\n)*)", page, re.M):
        entries[name] = "merge_init_into_class: false" not in options
        for members in re.findall(r"members: \[(.*?)\]", options, re.S):
            entries |= {f"{name}.{member}": True for member in re.findall(r"\w+", members)}
    return entries


REFERENCE = parse_reference()


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assert" in EXAMPLES[name]
    exec(EXAMPLES[name], {"__name__": "example"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = (page.parent / (name or page.name)).read_text("utf-8")
        headings = re.findall(r"^#+ (.*)", target, re.M)
        anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
        assert anchor in ["", *anchors]


def test_architecture_names_existing_files():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    paths = re.findall(r"`(\w+/[\w./]+)`", page)
    directories = ROOT, ROOT / "csrc", ROOT / "python/batchsig"
    assert paths
    assert [path for path in paths if not any((base / path).exists() for base in directories)] == []


@pytest.mark.parametrize("module", PUBLIC_MODULES)
def test_reference_shows_every_exported_name(module):
    assert {f"{module}.{name}" for name in resolve_name(module).__all__} <= set(REFERENCE)


@pytest.mark.parametrize("name", [name for name in REFERENCE if callable(resolve_name(name))])
def test_docstring_covers_each_parameter(name):
    """MkDocs reports a documented parameter that does not exist, but not one that is omitted."""
    target = resolve_name(name)
    docstring = inspect.cleandoc(target.__doc__ or "")  # MkDocs does not inherit docstrings.
    assert docstring
    if REFERENCE[name]:
        documented = re.findall(r"^    \**(\w+): ", docstring, re.M)
        assert set(inspect.signature(target).parameters) - {"self"} <= set(documented)
