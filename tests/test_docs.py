import re
import shlex
import shutil

import pytest

from scripts.write_docs import PAGES

from .support import FAULTY, FIXTURES, REPOSITORY


@pytest.mark.parametrize("page", PAGES)
def test_a_generated_page_is_current(page):
    """If this fails, run `python3 dev.py docs`."""
    assert PAGES[page]() + "\n" == (REPOSITORY / "docs" / page).read_text(encoding="utf-8")


def test_the_readme_shows_a_real_diagnostic(cli, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    shown = re.search(r"```text\n(.*?)```", (REPOSITORY / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    printed = cli(f"fixtures/{FAULTY}").out
    assert all(block in printed for block in shown.strip().split("\n\n"))


EXAMPLES = [
    pytest.param(block, id=f"{page.name}-{number}")
    for page in (REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md")))
    for number, block in enumerate(re.findall(r"```console\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
]


@pytest.mark.parametrize("block", EXAMPLES)
def test_a_console_block_shows_real_output(cli, tmp_path, monkeypatch, block):
    """Its commands run in order, beside a copy of `fixtures/`. A line `...` stands for any number of lines."""
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *arguments = shlex.split(command.replace("\\\n", " "))
        assert program == "yamlcheck"
        ran = cli(*arguments)
        printed = "".join(f"{line.rstrip()}\n" for line in (ran.out + ran.err).splitlines())
        pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(f"{line}\n") for line in shown.splitlines())
        assert re.fullmatch(rf"{pattern}\n*", printed), printed
