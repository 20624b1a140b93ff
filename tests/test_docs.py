import re

import pytest

from .support import FAULTY, REPOSITORY


@pytest.mark.parametrize(("page", "flags"), [("rules.md", []), ("rejects.md", ["--rejects"])])
def test_the_generated_reference_is_current(cli, page, flags):
    assert cli("rules", *flags, "--format", "markdown").out == (REPOSITORY / "docs" / page).read_text(encoding="utf-8")


def test_the_readme_shows_a_real_diagnostic(cli, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    shown = re.search(r"```text\n(.*?)```", (REPOSITORY / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    printed = cli(f"fixtures/{FAULTY}").out
    assert all(block in printed for block in shown.strip().split("\n\n"))


def test_the_gate_table_names_every_rule(cli):
    page = (REPOSITORY / "docs" / "upstream-gate.md").read_text(encoding="utf-8")
    assert [line.split()[0] for line in cli("rules").out.splitlines() if f"`{line.split()[0]}`" not in page] == []


def test_every_flag_is_documented(cli):
    pages = "".join(page.read_text(encoding="utf-8") for page in (REPOSITORY / "docs").glob("*.md"))
    flags = set(re.findall(r"--[a-z][-a-z0-9]+(?= )", cli("check", "--help").out + cli("derive", "--help").out))
    assert {flag for flag in flags if flag not in pages} == set()
