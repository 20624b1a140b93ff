"""Times yamlcheck on a logic tree: `python benchmarks/run.py TREE`. Needs POSIX and `.[dev]`."""

import argparse
import compileall
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from importlib import import_module
from pathlib import Path

import inputs
import timing

TOPICS = ("whole_tree", "large_files", "which", "diff", "new_since", "sweep", "small_files", "engine", "generation")


def add_builds(scratch: Path, wheel: Path | None, release: str | None) -> None:
    if release:
        archive = subprocess.check_output(["git", "archive", release, "yamlcheck"], cwd=timing.REPOSITORY)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(scratch / "release", filter="data")
        timing.BUILDS["release"] = timing.command_for(scratch / "release")
    if wheel:
        with zipfile.ZipFile(wheel) as zipped:
            zipped.extractall(scratch / "compiled")
        timing.YAMLCHECK = timing.BUILDS["compiled"] = timing.command_for(scratch / "compiled")
    for folder in (scratch, timing.REPOSITORY / "yamlcheck"):  # an installed package has its bytecode
        compileall.compile_dir(folder, quiet=1)


def main() -> None:
    newest = max(timing.REPOSITORY.glob("dist/*-cp3*.whl"), key=os.path.getmtime, default=None)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--wheel", type=Path, default=newest, help="the compiled build; by default the newest in dist/")
    parser.add_argument("--release", help="a commit to compare the whole tree with")
    parser.add_argument("--only", nargs="+", choices=(*TOPICS, "growth"), default=TOPICS, help="growth needs much disk")
    arguments = parser.parse_args()
    tree = arguments.tree
    files = sum(1 for _ in tree.rglob("*.yaml"))
    print(f"{files:,} files, {inputs.size_of(tree) / 1e6:,.0f} MB, Python {sys.version.split()[0]}")
    print(f"compiled build: {arguments.wheel or 'none; `python3 dev.py wheel` makes one'}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["YAMLCHECK_CACHE_DIR"] = os.path.join(folder, "cache")
        add_builds(Path(folder), arguments.wheel, arguments.release)
        for topic in arguments.only:
            print(f"\n{topic.replace('_', ' ')}")
            with tempfile.TemporaryDirectory() as scratch:
                import_module(topic).measure(tree, Path(scratch))


if __name__ == "__main__":
    main()
