"""Trees and files for the benchmark."""

import math
import random
import re
import shutil
from pathlib import Path

FIXTURE = next((Path(__file__).resolve().parents[1] / "fixtures" / "library" / "gfx1250").rglob("*.yaml"))


def size_of(tree: Path) -> int:
    return sum(file.stat().st_size for file in tree.rglob("*.yaml"))


def part_of(tree: Path, out: Path, most_bytes: float, largest: float = math.inf) -> Path:
    """A copy of files drawn at random, in their folders."""
    files = sorted(tree.rglob("*.yaml"))
    random.Random(0).shuffle(files)
    for file in files:
        if file.stat().st_size <= min(most_bytes, largest):
            most_bytes -= file.stat().st_size
            target = out / file.relative_to(tree)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
    return out


def varied_copies(tree: Path, out: Path, copies: int) -> Path:
    """Every solution of every copy has a name and a mapping of its own, so no memo or cache can skip it."""
    rng = random.Random(0)
    for copy in range(copies):
        for file in tree.rglob("*.yaml"):
            text = file.read_text(encoding="utf-8").replace("NameMin: ", f"NameMin: V{copy}_")
            text = re.sub(r" WorkGroupMapping: \d+", lambda _: f" WorkGroupMapping: {rng.randint(1, 1024)}", text)
            text = re.sub(r" NonTemporalD: \d+", lambda _: f" NonTemporalD: {rng.randint(0, 7)}", text)
            target = out / str(copy) / file.relative_to(tree)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text, encoding="utf-8")
    return out


def one_large_file(out: Path, rows: int, solutions: int) -> Path:
    head, rest = FIXTURE.read_text(encoding="utf-8").split("- - SolutionIndex: 0\n")
    body = rest[: rest.index("- [2, 3, 0, 1]")]
    listed = "".join(
        f"  - SolutionIndex: {at}\n{body.replace('Mapping: 8', f'Mapping: {at + 1}')}" for at in range(solutions)
    )
    table = "".join(
        f"  - - [{at % 600 + 1}, {at // 600 + 1}, 1, 512]\n    - [{at % solutions}, 0.0]\n" for at in range(rows)
    )
    out.mkdir(exist_ok=True)
    tail = "- null\n- null\n- DeviceEfficiency\n- GridBased\n"
    (out / "large.yaml").write_text(f"{head}-{listed[1:]}- [2, 3, 0, 1]\n-{table[1:]}{tail}", encoding="utf-8")
    return out


def many_solutions(tree: Path, size: float) -> str:
    """The tree's largest file in the list layout, with its solutions repeated under new names up to that size."""
    texts = (file.read_text(encoding="utf-8") for file in sorted(tree.rglob("*.yaml"), key=lambda f: -f.stat().st_size))
    text = next(text for text in texts if text.count("\n  - 1LDSBuffer") > 100 and "\n- [2, 3, 0, 1]" in text)
    start, end = text.index("\n- - 1LDSBuffer"), text.index("\n- [2, 3, 0, 1]")
    solutions = text[start + len("\n- - ") : end].split("\n  - ")
    count, copies = int(size * len(solutions) / (end - start)), []
    for at in range(count):
        copy = re.sub(r"SolutionIndex: \d+", f"SolutionIndex: {at}", solutions[at % len(solutions)])
        copy = re.sub(r" WorkGroupMapping: -?\d+", f" WorkGroupMapping: {at // len(solutions) + 1}", copy)
        copies.append(copy.replace("NameMin: ", f"NameMin: V{at}_"))
    rows = "\n  ".join(
        f"- - [{256 * (at % 100 + 1)}, {256 * (at // 100 + 1)}, 1, 512]\n    - [{at}, 0.0]" for at in range(count)
    )
    listed = "\n  - ".join(copies)
    return f"{text[:start]}\n- - {listed}\n- [2, 3, 0, 1]\n- {rows}\n- null\n- null\n- DeviceEfficiency\n- GridBased\n"
