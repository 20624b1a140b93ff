"""One large file: as people edit and save it, and at ten times the size."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import inputs
import timing
from timing import Cost

MEGABYTES = 60
Change = Callable[[str], str]


def _midway(pattern: str, replacement: str) -> Change:
    def change(text: str) -> str:
        found = re.compile(pattern, re.MULTILINE).search(text, len(text) // 2)
        assert found, pattern
        return text[: found.start()] + found.expand(replacement) + text[found.end() :]

    return change


EDITS: dict[str, Change] = {
    "a comment after a dash": _midway(r"^  - (?=\w)", r"  - # retuned\n    "),
    "a bare dash": _midway(r"^  - (?=\w)", r"  -\n    "),
    "a quoted key": _midway(r"^    DepthU:", r'    "DepthU":'),
    "a tag": _midway(r"^    DepthU: ", r"    DepthU: !!int "),
    "a value on the next line": _midway(r"^    DepthU: ", r"    DepthU:\n      "),
    "a list closed on its own line": _midway(r"^(    WorkGroup: .*)\]$", r"\1\n    ]"),
    "--- # text": lambda text: f"--- # text\n{text}",
    "a syntax error": _midway(r"^    DepthU: ", r"    DepthU: ["),
}


def _by_pyyaml(text: str) -> str:
    """Every list in block style, as its `dump` writes them, and ruamel.yaml's for plain data."""

    def in_block(found: re.Match[str]) -> str:
        margin = " " * len(found[1]) if found[2] is None else found[1]
        items = f"\n{margin}- ".join(found[3].split(", "))
        return f"{found[1]}- {items}" if found[2] is None else f"{found[1]}{found[2]}\n{margin}- {items}"

    return re.sub(r"(?m)^([ -]+)(?:(\w+:) )?\[([-\d., ]+)\]$", in_block, text)


SAVED: dict[str, Change] = {
    "as PyYAML saves it": _by_pyyaml,
    "as ruamel.yaml saves it": lambda text: re.sub(r"(?m)^( +)(\w+:) (\w{80,})$", r"\1\2 \n\1  \3", text),
    "as prettier saves it": lambda text: re.sub(r"\{(.+)\}", r"{ \1 }", text.replace("''", '""')),
    "with CRLF": lambda text: text.replace("\n", "\r\n"),
}


def measure(tree: Path, scratch: Path) -> None:
    def check(text: str, *flags: str) -> Cost:
        file = scratch / "large_Cijk_Ailk_Bljk.yaml"
        file.write_bytes(text.encode())
        return timing.measure(*timing.YAMLCHECK, "--no-cache", file, *flags)

    def show(name: str, cost: Cost, base: Cost) -> None:
        ratios = cost.seconds / base.seconds, cost.megabytes / base.megabytes
        timing.show(name, cost, "{:.1f} times the time, {:.1f} the memory".format(*ratios))

    text = inputs.many_solutions(tree, MEGABYTES * 1e6)
    untouched = check(text)
    timing.show(f"{MEGABYTES} MB, untouched", untouched)
    for name, change in (EDITS | SAVED).items():
        show(f"  {name}", check(change(text)), untouched)
    timing.show("100 MB", check(inputs.many_solutions(tree, 100e6)))
    cases: dict[str, tuple[Callable[[int], str], float, tuple[str, ...]]] = {
        "solutions": (lambda size: inputs.many_solutions(tree, size), 6, ()),
        "solutions, --fix": (lambda size: inputs.many_solutions(tree, size), 6, ("--fix",)),
        "one line, JSON": (lambda size: _on_one_line(inputs.many_solutions(tree, size)), 0.5, ("--format", "json")),
        "junk": (lambda size: "- {MinimumRequiredVersion: 5.0.0}\n- [" + "[]," * (size // 3) + "]\n", 3, ()),
    }
    for name, (make, megabytes, flags) in cases.items():
        small, large = (check(make(int(times * megabytes * 1e6)), *flags) for times in (1, 10))
        show(f"{name}, {10 * megabytes:g} MB against {megabytes}", large, small)


def _on_one_line(text: str) -> str:
    import yaml

    return json.dumps(yaml.load(text, yaml.CSafeLoader))
