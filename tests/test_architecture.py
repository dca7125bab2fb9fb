"""Imports point one way."""

import ast
from functools import cache
from graphlib import TopologicalSorter

import pytest

from samples import ROOT

SOURCE = ROOT / "src" / "classwise"
BASE = {"errors", "text", "threads", "remember", "option_values", "options"}
MAY_IMPORT = {
    "errors": set(),
    "text": set(),
    "threads": set(),
    "remember": set(),
    "option_values": {"errors", "text"},
    "options": {"errors", "text", "option_values"},
    "outputs": {"errors"},
    "metrics": {"text", "threads", "remember"},
    "publish": {"errors"},
    "inputs": BASE | {"metrics"},
    "review": BASE
    | {"metrics", "inputs.predictions", "inputs.origins", "inputs.table", "inputs.past"}
    | {"inputs.sets", "inputs.run_info"},
    "render": BASE | {"metrics", "review", "inputs.run_info", "__version__"},
    "scoring": BASE | {"metrics", "inputs"},
    "report": BASE | {"review", "render", "outputs"},
    "api": BASE | {"inputs", "review", "render", "outputs", "report"},
    "cli": BASE | {"api", "inputs", "review", "render", "publish", "__version__"},
    "__init__": {"errors", "api", "report", "scoring"},
    "__main__": {"cli"},
}


# Inside inputs/, each part imports only those before it.
INPUT_STAGES = [
    *("table", "names", "origins", "predictions", "sets", "run_info", "past"),
    *("readers", "sources", "side_files", "labels", "schema", "rows"),
    *("engines", "load", "suite", "against", "calculator"),
]
FILES = sorted(SOURCE.rglob("*.py"))


@cache
def imports(path):
    return [
        f"{node.module}.{alias.name}."
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("classwise")
        for alias in node.names
    ]


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(SOURCE)))
def test_imports(path):
    layer, stage, *_ = (*path.relative_to(SOURCE).with_suffix("").parts, "")
    own = [layer]
    if layer == "inputs" and stage != "__init__":
        own = [f"inputs.{name}" for name in INPUT_STAGES[: INPUT_STAGES.index(stage) + 1]]
    allowed = tuple(f"classwise.{name}." for name in {*own, *MAY_IMPORT[layer]})
    assert [name for name in imports(path) if not name.startswith(allowed)] == []


def test_no_files_import_each_other_in_a_circle():
    modules = {
        ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts): path for path in FILES
    }
    needs = {
        module: {
            other for other in modules for name in imports(path) if name.startswith(f"{other}.")
        }
        for module, path in modules.items()
    }
    assert len(list(TopologicalSorter(needs).static_order())) == len(FILES)
