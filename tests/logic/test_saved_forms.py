"""Files as people save them give the findings of the clean file, on the right lines."""

import io
import os
import random
import re

import pytest
import yaml
from ruamel.yaml import YAML

from yamlcheck.logic.document import parse_logic
from yamlcheck.yaml import general
from yamlcheck.yaml.errors import ReadError

from ..fuzzing import TOUCHES, exactly, touched
from ..support import FAULTY, FIXTURES, LISTED


def by_ruamel(text, **options):
    dumper, saved = YAML(**options), io.StringIO()
    dumper.dump(dumper.load(text), saved)
    return saved.getvalue()


def by_prettier(text):
    spaced = re.sub(r"\{(.+)\}", r"{ \1 }", text.replace("'", '"'))
    return re.sub(r"(?m)^( +)(\w+:) \[(\d.*)\]$", r"\1\2\n\1  [\n\1    \3,\n\1  ]", spaced)


FORMS = {
    "ruamel.yaml": by_ruamel,
    "ruamel.yaml, safe": lambda text: by_ruamel(text, typ="safe"),
    "prettier": by_prettier,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.rstrip(),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "trailing comments": lambda text: text.replace("\n", " # größe: 1\n"),
    "comment lines": lambda text: text.replace("\n", "\n# SourceSwap: 日本\n\n"),
    "markers": lambda text: f"---\n{text}...\n",
    "directive": lambda text: f"%YAML 1.1\n---\n{text}",
    "indented": lambda text: re.sub(r"(?m)^(?=.)", "  ", text),
    "four spaces": lambda text: yaml.dump(yaml.safe_load(text), indent=4, default_flow_style=None, sort_keys=False),
    "block": lambda text: yaml.dump(yaml.safe_load(text), default_flow_style=False),
    "flow": lambda text: yaml.dump(yaml.safe_load(text), default_flow_style=True),
    "quoted keys": lambda text: re.sub(r"(\w+): ", r'"\1": ', text),
}


def essentials(findings):
    """The start of the text that each finding underlines shows that its line and column are right."""
    return sorted(
        (f.rule, f.solution, f.message, "" if f.rule == "dead-row" else f.location.source[f.location.column - 1 :][:1])
        for f in findings
        if f.rule != "header-layout"
    )


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_changes_no_finding(tree, form):
    clean = essentials(tree.findings(FAULTY))
    text = FORMS[form](tree.text(FAULTY))
    findings = tree.findings(tree.write(FAULTY, text))
    assert essentials(findings) == clean
    (swap,) = (f for f in findings if f.key == "SourceSwap")
    assert re.search(r'SourceSwap"?: 1', text.splitlines()[swap.location.line - 1])


@pytest.mark.parametrize("form", ["bom", "markers", "comment lines", "block"])
def test_a_header_that_only_the_gate_stumbles_over_is_a_warning(tree, form):
    findings = tree.findings(tree.write(FAULTY, FORMS[form](tree.text(FAULTY))))
    assert [f.severity for f in findings if f.rule == "header-layout"] == ["warning"]


def test_a_file_is_checked_once_however_it_is_reached(tree):
    os.symlink(os.path.abspath(FAULTY), "faulty/a_link.yaml")
    os.symlink("..", "faulty/aquavanjaram/loop")
    report = tree.report("faulty", FAULTY, f"./{FAULTY}")
    assert ([file.path for file in report.files], report.summary.errors) == ([FAULTY], 5)


def test_a_path_need_not_be_ascii(tree, cli):
    path = tree.write("größe 日本/a.yaml", tree.text(FAULTY))
    assert f"--> {path}:48:32" in cli("größe 日本").out


@pytest.mark.parametrize(
    "text", ["name: ci\non: [push]\n", "- {function: gemm}\n", "a: &x 1\nb: *x\n---\nc: 1\n", "GlobalParameters: {}\n"]
)
def test_other_yaml_is_skipped_and_counted(tree, text):
    tree.write("library/other.yaml", text)
    summary = tree.report().summary
    assert (summary.files, summary.skipped, summary.errors) == (5, 1, 0)


def long_file():
    """Twenty solutions and three hundred rows."""
    head, rest = (FIXTURES / LISTED).read_text().split("- - SolutionIndex: 0\n")
    body = rest[: rest.index("- [2, 3, 0, 1]")]
    solutions = "".join(
        f"  - SolutionIndex: {at}\n{body.replace('Mapping: 8', f'Mapping: {at + 1}')}" for at in range(20)
    )
    rows = "".join(f"  - - [{at + 1}, 64, 1, 512]\n    - [{at % 20}, 0.5]\n" for at in range(300))
    return f"{head}-{solutions[1:]}- [2, 3, 0, 1]\n-{rows[1:]}- null\n- null\n- DeviceEfficiency\n- Equality\n"


@pytest.fixture
def slowly_read(monkeypatch):
    """The lengths of the texts that ruamel.yaml is given, without their line ends."""
    lengths, real = [], YAML.parse
    monkeypatch.setattr(
        YAML, "parse", lambda self, text: lengths.append(len(text.replace("\n", ""))) or real(self, text)
    )
    return lengths


@pytest.mark.parametrize("change", [*TOUCHES, *sorted(FORMS.keys() - {"flow"})])
def test_no_more_than_one_solution_goes_to_the_slow_reader(slowly_read, change):
    clean = long_file()
    text = FORMS[change](clean) if change in FORMS else touched(clean, random.Random(1), change)
    assert text != clean or change == "ruamel.yaml"
    logic = parse_logic(text.encode())
    assert logic.is_shaped and sum(slowly_read) < 1000
    assert exactly(logic.document) == exactly(general.parse_general(logic.text).documents[0])


@pytest.mark.parametrize(
    ("fault", "rule"),
    [("DepthU: [64", "syntax-error"), ("DepthU 64", "syntax-error"), ("DepthU: *a", "unsupported-yaml")],
)
def test_a_fault_is_looked_for_without_the_sound_solutions_before_it(slowly_read, fault, rule):
    before, _, after = (long_file() + "\n" * 200_000).rpartition("    DepthU: ")
    with pytest.raises(ReadError) as raised:
        parse_logic(f"{before}    {fault}\n{after.partition(chr(10))[2]}".encode())
    assert (raised.value.fault, raised.value.at.line) == (rule, before.count("\n") + 1)
    assert max(slowly_read) < len(after.rstrip()) + len(before) / 4


def test_findings_on_one_long_line_share_it(tree):
    text = yaml.dump(yaml.safe_load(tree.text(FAULTY)), default_flow_style=True, width=10**6)
    assert len({id(finding.location.source) for finding in tree.findings(tree.write(FAULTY, text))}) == 1


@pytest.mark.parametrize("text", ["Solutions:\n!!seq\n- 1\n", "Solutions:\n-\n!!map\n  DepthU: 1\n"])
def test_a_tag_at_the_column_of_its_key_or_dash_is_a_syntax_error(text):
    with pytest.raises(ReadError) as caught:
        parse_logic(text.encode())
    assert caught.value.fault == "syntax-error"
