import importlib
import sys
import tarfile
from typing import NamedTuple

import pytest

from yamlcheck.cli import run
from yamlcheck.engine.confinement import Unconfinable, confinement

from .support import SHARED, Tree


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("YAMLCHECK_CACHE_DIR", str(folder))
    monkeypatch.delenv("COLUMNS", raising=False)
    return folder


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Tree()


@pytest.fixture
def confinable(tmp_path):
    try:
        with confinement([], str(tmp_path)):
            return
    except Unconfinable as error:
        pytest.skip(f"a checkout's code cannot be confined here: {error}")


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process."""
    return lambda *arguments: Ran(run(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "seeds" / "Solution.py").is_file():
        pytest.skip(f"upstream's Solution.py, its harness and the real files are not in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def reference(shared):
    """The harness that runs upstream's own derivation."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.syspath_prepend(shared / "reference")
        return importlib.import_module("reference")


@pytest.fixture(scope="session")
def unpack(shared, tmp_path_factory):
    def unpacked(name, keep=lambda number, member: True):
        folder = tmp_path_factory.mktemp(name)
        with tarfile.open(shared / "corpus" / f"{name}.tar.xz", "r|xz") as archive:
            for number, member in enumerate(archive):
                if member.name.endswith(".yaml") and keep(number, member):
                    (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / member.name).write_bytes(archive.extractfile(member).read())
        return folder

    return unpacked
