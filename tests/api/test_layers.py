"""Each Python package and C directory depends only on the layers before it, with no cycles."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE_DIRECTORY = ROOT / "python"
# "" is the package's own __init__.py, which exports the layers before it. Within a layer, a package
# may import those that are listed before it.
LAYERS = [
    ["_util"],
    ["_core"],
    ["_columns"],
    ["_engine"],
    ["_linear", "_pairing"],
    ["_schemes"],
    ["_api"],
    ["_migration", ""],
    ["pairing", "protocols", "files", "aio", "dask", "experiments"],
    ["cli", "__main__"],
]
PACKAGE_ORDER = [package for layer in LAYERS for package in layer]
PATHS_BY_MODULE = {
    ".".join(path.relative_to(SOURCE_DIRECTORY).with_suffix("").parts).removesuffix(
        ".__init__"
    ): path
    for path in SOURCE_DIRECTORY.rglob("*.py")
}


def list_imports(module):
    """Return the package's modules that `module` imports, in functions and for types too."""
    path, names = PATHS_BY_MODULE[module], []
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            submodules = (f"{base}.{alias.name}" for alias in node.names)
            names += [name if name in PATHS_BY_MODULE else base for name in submodules]
    return {name for name in names if name.partition(".")[0] == "batchsig"}


def get_package(module):
    return f"{module}.".split(".")[1]


def test_each_package_imports_only_from_earlier_ones():
    violations = [
        f"{module} imports {imported}"
        for module in PATHS_BY_MODULE
        for imported in list_imports(module)
        if PACKAGE_ORDER.index(get_package(imported)) > PACKAGE_ORDER.index(get_package(module))
    ]
    assert violations == []


def test_the_kinds_of_job_do_not_import_each_other():
    for module in PATHS_BY_MODULE:
        if get_package(module) == "_pairing":
            assert "_linear" not in map(get_package, list_imports(module))


def test_no_import_cycle():
    graph = {module: list_imports(module) for module in PATHS_BY_MODULE}
    assert set(TopologicalSorter(graph).static_order()) >= set(PATHS_BY_MODULE)


def test_only_the_core_layer_imports_the_extension():
    importers = {
        module for module in PATHS_BY_MODULE if "batchsig._core._native" in list_imports(module)
    }
    assert set(map(get_package, importers)) == {"_core"}


def test_each_c_directory_includes_only_from_earlier_ones():
    """The order of the directories is that of the table in docs/architecture.md."""
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    table = page.split("| Directory |")[1].split("\n\n")[0]
    layers = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (.*?) \|", table, re.M)))
    sources = {path: path.relative_to(ROOT).parts[1] for path in ROOT.glob("csrc/*/**/*.[chS]")}
    assert set(sources.values()) == set(layers)
    for source, layer in sources.items():
        included = re.findall(r'#include "(\w+)/', source.read_text("utf-8"))
        assert set(included) <= set(layers[: layers.index(layer) + 1]), source
