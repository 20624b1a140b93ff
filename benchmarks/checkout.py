"""What it costs a small run to recognise a checkout, the first time and afterwards."""

import shutil
from pathlib import Path

import inputs
import timing

SEED = timing.REFERENCE.parents[1] / "seeds" / "Solution.py"


def measure(tree: Path, scratch: Path) -> None:
    if not SEED.is_file():
        print(f"recognising a checkout: skipped, since {SEED} is absent")
        return
    package = scratch / "checkout" / "Tensile"
    for folder in ("Common", "SolutionStructs"):
        (package / folder).mkdir(parents=True, exist_ok=True)
    (package / "Common" / "ValidParameters.py").write_text('validParameters = {"DepthU": -1}', encoding="utf-8")
    shutil.copy(SEED, package / "SolutionStructs")
    alone = (*timing.YAMLCHECK, inputs.FIXTURE)
    inside = (*alone, "--tensile-root", package)
    for name, command in (("one file, no checkout", alone), ("one file in a checkout", inside)):
        timing.show(f"{name}, no cache", timing.measure(*command, "--no-cache", repeat=3))
        timing.show(f"{name}, cached", timing.measure(*command, repeat=4))
