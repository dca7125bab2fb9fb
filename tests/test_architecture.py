"""Imports point one way."""

import ast

import pytest

from samples import ROOT

SOURCE = ROOT / "src" / "classwise"
BASE = {"errors", "text", "options"}
MAY_IMPORT = {
    "errors": set(),
    "text": set(),
    "options": {"errors", "text"},
    "outputs": {"errors"},
    "metrics": set(),
    "publish": {"errors"},
    "inputs": BASE | {"metrics"},
    "review": BASE | {"metrics", "inputs.predictions"},
    "render": BASE | {"metrics", "review", "__version__"},
    "scoring": BASE | {"metrics", "inputs"},
    "api": BASE | {"inputs", "review", "render", "outputs"},
    "cli": BASE | {"inputs", "review", "render", "publish", "__version__"},
    "__init__": {"errors", "api", "scoring"},
    "__main__": {"cli"},
}


@pytest.mark.parametrize(
    "path", sorted(SOURCE.rglob("*.py")), ids=lambda path: str(path.relative_to(SOURCE))
)
def test_imports(path):
    layer = path.relative_to(SOURCE).parts[0].removesuffix(".py")
    imported = [
        f"{node.module}.{alias.name}."
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("classwise")
        for alias in node.names
    ]
    allowed = tuple(f"classwise.{name}." for name in {layer, *MAY_IMPORT[layer]})
    assert [name for name in imported if not name.startswith(allowed)] == []
