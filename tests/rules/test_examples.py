"""Every rule's bad example is reported, and its good one is not."""

import re
from pathlib import Path

import pytest

from yamlcheck.rules import RULES

from ..support import EQUALITY, FIXTURES, GFX950, GRID, KERNELS, LISTED, RANGE

INFOS = {id: rule.info for id, rule in RULES.items() if rule.info.bad and id != "derivation-changed"}
FILES = {
    "shifted-list": LISTED,
    "header-layout": LISTED,
    "chip-id": GFX950,
    "unreachable-range": RANGE,
    "sibling-range": RANGE,
    "single-kernel-reduction": LISTED,
    "lone-grid-point": GRID,
    "grid-refuses-odd-sizes": GRID,
}
WITH_KERNELS = {"custom_kernels": KERNELS}
SETTINGS = {
    **{id: {**WITH_KERNELS, "configs": True, "architecture": "gfx942"} for id in INFOS if id.startswith("config-")},
    "custom-kernel": WITH_KERNELS,
    "custom-kernel-metadata": WITH_KERNELS,
    "custom-kernel-problem": WITH_KERNELS,
    "custom-kernel-symbol": WITH_KERNELS,
    "stale-argument-layout": {"revision": "latest"},
    "stale-waiver": {"known_bugs": "bugs.yaml"},
}


def set_up(tree, info, example):
    """Puts the example where the fixture has the good one."""
    path = FILES.get(info.id, EQUALITY)
    if info.id.startswith("config-"):
        path = tree.write("library/tune.yaml", (FIXTURES / "tuning" / "sound.yaml").read_text())
    if info.id.startswith("folder-"):
        return tree.move(path, example.rstrip("/"))
    if info.id == "skipped-by-build":
        return Path(path).rename(Path(path).with_name(example))
    if info.id == "stale-waiver":
        tree.edit(path, "XCC: 1\n  SolutionUID", "XCC: 3\n  SolutionUID")
        return tree.write("bugs.yaml", f"skips:\n- path: {path}\n  {example}\n")
    if info.id == "joined-duplicate-size":
        other = tree.text(GRID).replace("GridBased", "Equality").replace("[256, 256, 1, 256]", example)
        return tree.write(path.replace(".yaml", "_more.yaml"), other)
    if info.id == "lone-grid-point":
        rows = [f"- [[{m}, {n}, 1, 512], [1, 0.0]]\n" for m in (256, 1024, 2048) for n in (128, 256, 512, 1024)]
        tree.edit(path, "RangeLogic", "".join(rows) + "RangeLogic")
    if info.id == "duplicate-solution":
        head, first, second = tree.text(path).split("- SolutionIndex: ")
        first = "0" + second[1 : second.index("  SolutionUID")]
        tree.write(path, "- SolutionIndex: ".join((head, first.replace(info.bad, info.good), second)))
    if info.id.startswith("custom-kernel"):
        tree.edit(path, "  DepthU: 64", f"  {info.good}\n  DepthU: 64")
    indent = re.search(rf"(?m)^( *).*{re.escape(info.good)}", tree.text(path))[1]
    return tree.edit(path, info.good, example.replace("\n", f"\n{indent}").replace(f"{indent}====", "===="))


@pytest.mark.parametrize("id", INFOS)
def test_the_bad_example_is_reported(tree, id):
    set_up(tree, INFOS[id], INFOS[id].bad)
    assert id in {finding.rule for finding in tree.findings(**SETTINGS.get(id, {}))}


@pytest.mark.parametrize("id", INFOS)
def test_the_good_example_is_clean(tree, id):
    set_up(tree, INFOS[id], INFOS[id].good)
    assert tree.findings(**SETTINGS.get(id, {})) == []
