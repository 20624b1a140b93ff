"""Files as people save them give the findings of the clean file, on the right lines."""

import os
import re

import pytest
import yaml

from ..support import FAULTY

FORMS = {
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
