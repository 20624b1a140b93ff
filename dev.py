"""Sets up `.venv` if need be, and runs a task in it: `python3 dev.py demo|test|lint [arguments]`."""

import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")


def run(program: str, *arguments: str) -> int:
    print("$", program, *arguments, flush=True)
    return subprocess.run([PROGRAMS / program, *arguments], cwd=ROOT, check=False).returncode


def install(extra: str) -> None:
    stamp, wanted = ENVIRONMENT / f"installed-{extra}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    if not PROGRAMS.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".[{extra}]"):
        sys.exit("the installation failed")
    stamp.write_bytes(wanted)


def demo(*arguments: str) -> bool:
    """The faulty tree must fail, and the sound one pass."""
    install("test")
    return [run("yamlcheck", tree, *arguments) for tree in ("fixtures/faulty", "fixtures/library")] == [1, 0]


def test(*arguments: str) -> bool:
    install("test")
    return run("python", "-m", "pytest", "--numprocesses", "auto", "--maxprocesses", "8", "-q", *arguments) == 0


def lint() -> bool:
    install("dev")
    codes = [run("ruff", "check"), run("ruff", "format", "--check"), run("mypy"), run("lint-imports")]
    return not any(codes)


if __name__ == "__main__":
    if sys.argv[1:2] not in (["demo"], ["test"], ["lint"]):
        sys.exit(__doc__)
    sys.exit(0 if globals()[sys.argv[1]](*sys.argv[2:]) else 1)
