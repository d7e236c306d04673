"""What a distribution holds and asks for. `.ci/check-install` also installs one and runs it."""

import ast
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from seal_fem.requirements import SOLVER_PACKAGES

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
ASKED = {
    re.split(r"[^\w-]", requirement)[0].lower()
    for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    for requirement in group
}


def build(kind, source, out):
    code = f"import setuptools.build_meta as m, sys; m.build_{kind}(sys.argv[1])"
    subprocess.run([sys.executable, "-c", code, out], cwd=source, check=True, capture_output=True)
    return next(out.iterdir())


def test_the_wheel_of_the_sdist_holds_every_file_of_the_package(tmp_path):
    source = tmp_path / "source"
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "*.result", "build")
    shutil.copytree(ROOT, source, symlinks=True, ignore=unwanted)
    wanted = {
        (folder / name).relative_to(source).as_posix(): (folder / name).read_bytes()
        for folder, _, names in (source / "seal_fem").walk(follow_symlinks=True)
        for name in names
    }
    assert "seal_fem/data/material_cards/nbr-70.toml" in wanted
    with tarfile.open(build("sdist", source, tmp_path / "sdist")) as sdist:
        sdist.extractall(tmp_path / "unpacked", filter="data")
    shutil.rmtree(source)
    (unpacked,) = (tmp_path / "unpacked").iterdir()
    assert (unpacked / "environment.yml").is_file()
    with zipfile.ZipFile(build("wheel", unpacked, tmp_path / "wheel")) as wheel:
        held = {name: wheel.read(name) for name in wheel.namelist() if ".dist-info/" not in name}
    assert held.keys() == wanted.keys()
    assert held == wanted


def test_the_package_asks_for_what_it_imports_and_no_more():
    imported = {
        name.partition(".")[0]
        for file in (ROOT / "seal_fem").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in (
            [a.name for a in node.names] if isinstance(node, ast.Import) else [node.module]
        )
    }
    brought_by_others = {"seal_fem", "cffi", "_cffi_backend", "pydantic_core", *SOLVER_PACKAGES}
    providers = packages_distributions()
    assert {
        providers.get(module, [module])[0].lower().replace("_", "-")
        for module in imported - brought_by_others - sys.stdlib_module_names
    } == ASKED


@pytest.mark.parametrize("file", ["environment.yml", "docs/install.md"])
def test_every_requirement_is_listed(file):
    text = (ROOT / file).read_text(encoding="utf-8").lower()
    assert not {name for name in ASKED if not re.search(rf"\b{name}\b", text)}
