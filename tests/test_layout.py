"""The rules of the layout that import-linter cannot check."""

import re
import tomllib
from collections import Counter
from pathlib import Path

import clonelink

ROOT = Path(__file__).parents[1]
PACKAGE, CPP = ROOT / "python/clonelink", ROOT / "cpp"


def test_no_folder_has_over_16_modules():
    sources = (path for pattern in ("python/**/*.py", "cpp/**/*.[ch]pp") for path in ROOT.glob(pattern))
    sizes = Counter(module.parent for module in {path.with_suffix("") for path in sources})
    assert {folder: size for folder, size in sizes.items() if size > 16} == {}


def test_no_module_would_hide_a_call_of_the_library():
    assert {path.stem for path in PACKAGE.iterdir()} & set(clonelink.__all__) == set()


def test_kernels_keep_to_the_layers_of_the_package():
    layers = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"][0]["layers"]
    order = ["tests", "bindings", *layers, "core"]
    for path in CPP.rglob("*.[ch]pp"):
        own, included = path.relative_to(CPP).parts[0], set(re.findall(r'#include "(\w+)/', path.read_text()))
        allowed = {"expression", "tables", "core"} if own == "expression" else order[order.index(own) :]
        assert included <= set(allowed), path
