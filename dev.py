"""Runs a task in `.venv`, which it sets up: `python3 dev.py demo|test|lint|docs|wheel|compiled [arguments]`."""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
PIP = ("-m", "pip", "--disable-pip-version-check")
PYTEST = ("-m", "pytest", "--numprocesses", "auto", "--maxprocesses", "8", "-q")


def run(program: str, *arguments: str, folder: Path = ROOT, **variables: str) -> int:
    print("$", program, *arguments, flush=True)
    return subprocess.run(
        [PROGRAMS / program, *arguments], cwd=folder, env=os.environ | variables, check=False
    ).returncode


def install(extra: str) -> None:
    stamp, wanted = ENVIRONMENT / f"installed-{extra}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    if not PROGRAMS.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if run("python", *PIP, "install", "--quiet", "--editable", f".[{extra}]"):
        sys.exit("the installation failed")
    stamp.write_bytes(wanted)


def demo(*arguments: str) -> bool:
    """The faulty tree must fail, and the sound one pass."""
    install("test")
    return [run("yamlcheck", tree, *arguments) for tree in ("fixtures/faulty", "fixtures/library")] == [1, 0]


def test(*arguments: str) -> bool:
    install("test")
    return run("python", *PYTEST, *arguments) == 0


def wheel() -> bool:
    """Compiles the hot modules with mypyc, into a wheel in dist/. It needs a C compiler, and a few minutes."""
    install("test")
    return (
        run("python", *PIP, "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", ".", HATCH_BUILD_HOOKS_ENABLE="1")
        == 0
    )


def compiled(*arguments: str) -> bool:
    """Runs the tests on the newest wheel, in a copy of the project. Some of them hold it against the plain build."""
    install("test")
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(
            ROOT, Path(scratch, ROOT.name), ignore=shutil.ignore_patterns(".venv", ".*_cache", "dist")
        )
        if (shared := ROOT.parent / "shared").is_dir():
            Path(scratch, "shared").symlink_to(shared)
        with zipfile.ZipFile(max(ROOT.glob("dist/*-cp3*.whl"), key=os.path.getmtime)) as files:
            files.extractall(copy, [name for name in files.namelist() if name.startswith("yamlcheck/")])
        return run("python", *PYTEST, *arguments, folder=copy, PYTHONPATH=str(copy), PLAIN_BUILD=str(ROOT)) == 0


def docs() -> bool:
    """Regenerates the reference pages from the help texts, the rules and the rejects, and the README's picture."""
    install("test")
    return not any([run("python", "scripts/write_docs.py"), run("python", "scripts/draw_report.py")])


def lint() -> bool:
    install("dev")
    codes = [run("ruff", "check"), run("ruff", "format", "--check"), run("mypy"), run("lint-imports")]
    return not any(codes)


if __name__ == "__main__":
    if sys.argv[1:2] not in (["demo"], ["test"], ["lint"], ["docs"], ["wheel"], ["compiled"]):
        sys.exit(__doc__)
    sys.exit(0 if globals()[sys.argv[1]](*sys.argv[2:]) else 1)
