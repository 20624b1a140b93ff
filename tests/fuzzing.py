"""Two fuzzers. The tests run a few seeds; `python -m tests.fuzzing reader|values MINUTES [FOLDER...]` runs long."""

import io
import random
import re
import sys
import tempfile
import time
from pathlib import Path

import yaml

from yamlcheck import Settings, check
from yamlcheck.findings import Spot
from yamlcheck.logic.document import sections_of
from yamlcheck.report.json_format import write as write_json
from yamlcheck.report.text import write as write_text
from yamlcheck.schema.revisions import latest_revision
from yamlcheck.yaml.errors import ReadError
from yamlcheck.yaml.general import parse_general
from yamlcheck.yaml.inline import NotShaped
from yamlcheck.yaml.locate import Locator
from yamlcheck.yaml.shaped import parse_shaped
from yamlcheck.yaml.values import RepeatedKeys

FIXTURES = Path(__file__).parents[1] / "fixtures"
SECONDS_A_FILE = 5

FRAGMENTS = [
    *"-:#,[]{}'\"&*!|>?%@`~ \t\n\\.+=_/01e\x85\u2028é²",
    *("- ", ": ", " #c", "\n\n", "\n  ", "\n    ", "\n- ", "\n  - ", "\n# c\n", "\n    # c\n", "---\n", "\n...\n"),
    *("null", "true", "'4'", "1e3", "010", "0x10", "1_0", "-0", "+1", "1.", ".5", "nan", "9" * 25, "a b", "[]", "{}"),
    *("&a ", "*a", "!!str ", "{a: 1, a: 2}", "[a,\n      b c]", "[[1, 2], {x: y}]", "k: v", "''", "'it''s'", "<<: "),
    *(
        "!!map",
        "!t",
        "? ",
        "|\n      ",
        ">-\n      ",
        "\n    ]",
        "\n]",
        '"k": ',
        "'k': ",
        "--- # c\n",
        "%YAML 1.1\n---\n",
    ),
]
WRONG_VALUES = [
    *(None, True, False, 0, 1, -1, -2, 2, 3, 4, 7, 16, 64, 1000, 2**20, 2**31, 2**62, -(2**63), 2**64 - 1, 10**40),
    *(0.0, 1.0, 0.5, -1.5, 64.0, 1e300, float("inf"), float("nan"), "", "text", "None", "StreamK", "\x1b[2J", "gfx942"),
    *([], [0], [1, 1], [0, 0, 0], [2**40, 2**40], ["a", "b"], [None, None, None], [[1], [2]], [1.5, 2, 1], [4] * 9),
    *({}, {"a": 1}, {0: 1}, {"name": "k"}, {"name": ["k"], "macrotile": 1}, {"KernArgsVersion": "x"}),
]


def exactly(value):
    """A form in which `1`, `1.0` and `true` differ, `nan` equals itself, and repeated keys show."""
    if isinstance(value, dict):
        entries = value.entries if isinstance(value, RepeatedKeys) else value.items()
        return "mapping", [(repr(key), exactly(item)) for key, item in entries]
    return [exactly(item) for item in value] if isinstance(value, list) else repr(value)


# What people and their tools do to a line, without changing what it means.
TOUCHES = {
    "a comment after a dash": (r"^([ -]*- )(?=\w+: )", lambda m: f"{m[1]}# why\n{' ' * len(m[1])}"),
    "a bare dash": (r"^([ -]*-) (?=\w+: )", lambda m: f"{m[1]}\n{' ' * len(m[1])} "),
    "a tag on a solution": (r"^([ -]*- )(?=\w+: )", lambda m: f"{m[1]}!!map\n{' ' * len(m[1])}"),
    "a quoted key": (r"^( +)(\w+): ", r'\1"\2": '),
    "a space before a colon": (r"^( +\w+): ", r"\1 : "),
    "a tag": (r"^( +\w+: )(\d+)$", r"\1!!int \2"),
    "a value on the next line": (r"^( +)(\w+:) (\S.*)$", r"\1\2\n\1  \3"),
    "a block scalar": (r"^( +)(\w+:) ([A-Z]\w+)$", r"\1\2 |-\n\1  \3"),
    "a list closed on its own line": (r"^( +)(\w+: \[.*)\]$", r"\1\2\n\1]"),
    "a list with its items at the key's column": (r"^( +)(\w+: \[)(.+\])$", r"\1\2\n\1\3"),
    "a comment on a row": (r"^( +- \[\d+, [\d.]+\])$", r"\1  # measured"),
    "a comment after the start": (r"\A", "--- # text\n"),
}


def touched(text, rng, touch=None):
    pattern, replacement = TOUCHES[touch or rng.choice(list(TOUCHES))]
    places = list(re.finditer(pattern, text, re.MULTILINE))
    if not places:
        return text
    place = rng.choice(places)
    new = replacement(place) if callable(replacement) else place.expand(replacement)
    return text[: place.start()] + new + text[place.end() :]


def mangled(text, rng):
    for _ in range(rng.choice([0, 1, 2, 5])):
        text = touched(text, rng)
    lines = text.split("\n")
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
        at, roll = rng.randrange(len(lines)), rng.random()
        line = lines[at]
        column = rng.choice([rng.randint(0, len(line)), len(line), line.find(":") + 2, len(line) - len(line.lstrip())])
        if roll < 0.55:
            lines[at] = line[:column] + rng.choice(FRAGMENTS) + line[column + rng.choice([0, 0, 1, 99]) :]
        elif roll < 0.7:
            lines[at] = line[:column] + line[column + rng.choice([1, 2, 99]) :]
        elif roll < 0.8:
            lines[at] = rng.choice([" ", "  "]) + line if rng.random() < 0.5 else line[rng.choice([1, 2]) :]
        elif roll < 0.95:
            lines.insert(rng.choice([at, rng.randrange(len(lines))]), line)
        else:
            lines = lines[: at + 1]
    return "\n".join(lines)


def random_path(value, rng):
    path = []
    while isinstance(value, list | dict) and value and (not path or rng.random() < 0.85):
        path.append(rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value)))
        value = value[path[-1]]
    return tuple(path)


def fuzz_reader(texts, rng):
    """Whatever the fast reader accepts, ruamel.yaml reads and locates alike. True if it accepted."""
    text = mangled(rng.choice(texts), rng)
    try:
        fast = parse_shaped(text).value
    except NotShaped:
        fast = None
    try:
        documents, unsupported = parse_general(text)
    except ReadError:
        assert fast is None, text
        return False
    if fast is None:
        return False
    assert unsupported is None and exactly(documents) == exactly([fast]), text
    _check_varying_keys(parse_shaped(text))
    path = random_path(fast, rng)
    if all(str(step) in text for step in path if not isinstance(step, int)) and path[0] != "CUCount":
        spot, ours, theirs = Spot(path, on_key=True), Locator("", text, True), Locator("", text, False)
        assert ours.locate(spot).line == theirs.locate(spot).line or _has_properties(text), (path, text)
    return True


def _check_varying_keys(shaped):
    sections = shaped.value.values() if isinstance(shaped.value, dict) else shaped.value
    read = [item for part in sections if isinstance(part, list) for item in part if id(item) in shaped.covered]
    constant = [{key: id(value) for key, value in item.items() if key not in shaped.varying} for item in read]
    assert all(each == constant[0] for each in constant)


def _has_properties(text):
    """A parser starts a block at its tag or anchor, and we at its first key or dash."""
    return re.search(r"[!&]\w+ *(#.*)?\n", text)


def in_every_style(text):
    document = yaml.safe_load(text)
    styles = [text, *(yaml.dump(document, Dumper=Dumper, indent=indent, sort_keys=False) for indent in (2, 4))]
    sections = sections_of(document)
    for solution in sections.get("Solutions", ()):  # as in older files
        solution["ProblemType"] = sections["ProblemType"]
    return [*styles, yaml.dump(document, Dumper=Dumper, default_flow_style=None)]


class Dumper(yaml.CSafeDumper if yaml.__with_libyaml__ else yaml.SafeDumper):
    ignore_aliases = staticmethod(lambda value: True)  # a build cannot read them


def logic_among(files):
    return [file for file in files if "BenchmarkProblems" not in file.read_text()]


def fuzz_values(files, rng, folder):
    """Any value in any place gives located findings, and never a fault or a hang. True if there were errors."""
    source = rng.choice(files)
    document = yaml.load(source.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    sections = document if isinstance(document, dict) else {"ProblemType": document[4], "Solutions": document[5]}
    solution, problem = rng.choice(sections["Solutions"]), sections["ProblemType"]
    for _ in range(rng.choice([1, 1, 2, 4])):
        value, roll = yaml.safe_load(yaml.safe_dump(rng.choice(WRONG_VALUES))), rng.random()
        if roll < 0.3:
            solution[rng.choice([*latest_revision().parameters, "InternalSupportParams", "SolutionUID", 7])] = value
        elif roll < 0.4:
            problem[rng.choice([*latest_revision().problem_parameters, "ActivationType", "BiasDataTypeList"])] = value
        else:
            *route, last = random_path(document, rng) if roll < 0.75 else random_path(solution, rng)
            holder = document if roll < 0.75 else solution
            for step in route:
                holder = holder[step]
            holder[last] = value
            if rng.random() < 0.1:
                del holder[last]
    path = folder.joinpath(*source.parts[-3:])
    path.parent.mkdir(parents=True, exist_ok=True)
    text = yaml.dump(document, Dumper=Dumper, default_flow_style=None, sort_keys=False)
    path.write_text(text)
    kernels = rng.choice([None, FIXTURES / "custom_kernels"])
    revision = rng.choice(["auto", "2026-07", "latest"])
    report = check(path, Settings(cache=False, revision=revision, custom_kernels=kernels, fix=rng.random() < 0.2))
    findings = list(report.findings())
    assert report.exit_code in (0, 1), (revision, findings[0].message, text)
    assert all(
        1 <= finding.location.line <= text.count("\n") for finding in findings if finding.location.path == str(path)
    )
    write_json(report, io.StringIO())
    write_text(report, printed := io.StringIO())
    assert "\x1b" not in printed.getvalue()
    path.unlink()
    return report.exit_code == 1


def main(which, minutes, *folders):
    files = sorted(file for top in (FIXTURES, *map(Path, folders)) for file in top.rglob("*.yaml"))
    texts = [styled for file in files for styled in in_every_style(file.read_text())]
    logic = logic_among(files)
    first = seed = time.time_ns() // 1000
    deadline, hits, failures = time.monotonic() + float(minutes) * 60, 0, 0
    while (started := time.monotonic()) < deadline:
        seed += 1
        try:
            with tempfile.TemporaryDirectory() as folder:
                rng = random.Random(seed)
                hits += fuzz_reader(texts, rng) if which == "reader" else fuzz_values(logic, rng, Path(folder))
            assert time.monotonic() - started < SECONDS_A_FILE, "too slow"
        except Exception as error:
            failures += 1
            print(f"seed {seed}: {error!r:.200}", flush=True)
    kind = "read fast" if which == "reader" else "with errors"
    print(f"{which}: {seed - first} inputs, {hits} {kind}, {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
