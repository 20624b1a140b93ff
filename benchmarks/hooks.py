"""The hook yamlcheck-new beside that of e1b8e63: `python benchmarks/hooks.py CLONE`, on a clean clone of hipBLASLt.

It stages edits in the clone, and takes them back. Times are CPU seconds, with git's, as the median of runs by turns.
"""

import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import run
import timing

TURNS = 5


def seconds(command: tuple[str, ...], clone: Path, cache: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, cwd=clone, env=os.environ | {"YAMLCHECK_CACHE_DIR": cache}, capture_output=True)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr.decode())
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compare(title: str, clone: Path, file: Path, other: tuple[str, ...], other_name: str, scratch: Path) -> None:
    original = file.read_bytes()
    file.write_bytes(re.sub(rb"( WorkGroupMapping: )-?\d+", rb"\g<1>63", original, count=1) + b"\n")
    subprocess.run(["git", "add", file], cwd=clone, check=True)
    hook = (*timing.BUILDS["plain"], "check", "--hook", "new", "--engine", "builtin")
    try:
        for state in ("empty", "filled"):
            caches = [
                tempfile.mkdtemp(dir=scratch) if state == "empty" else str(scratch / "cache") for _ in range(TURNS)
            ]
            turns = [[seconds(command, clone, cache) for command in (hook, other)] for cache in caches]
            own, theirs = map(statistics.median, zip(*turns, strict=True))
            print(f"{title}, {state} cache: {own:.2f} s, {own / theirs:.2f} times {other_name} ({theirs:.2f} s)")
    finally:
        file.write_bytes(original)
        subprocess.run(["git", "add", file], cwd=clone, check=True)


def main() -> None:
    clone = Path(sys.argv[1]).resolve()
    files = sorted(clone.glob("library/**/gfx942/Equality/*.yaml"), key=os.path.getsize)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        run.add_builds(scratch, None, "e1b8e63")
        start = (*timing.BUILDS["plain"], "--version")
        compare("an unrelated commit", clone, clone / "README.md", start, "--version", scratch)
        for file in (files[len(files) // 2], files[-1]):
            released = (*timing.BUILDS["release"], "check", "--new-since", "HEAD", str(file.relative_to(clone)))
            compare(f"one file of {file.stat().st_size / 1e6:.2f} MB", clone, file, released, "e1b8e63", scratch)


if __name__ == "__main__":
    main()
