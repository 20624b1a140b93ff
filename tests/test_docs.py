import re
import shlex
import shutil

import pytest

from scripts import draw_report
from scripts.write_docs import PAGES

from .support import FIXTURES, REPOSITORY

MANUAL = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES)
def test_a_generated_page_is_current(page):
    """If this fails, run `python3 dev.py docs`."""
    assert PAGES[page]() + "\n" == (REPOSITORY / "docs" / page).read_text(encoding="utf-8")


def test_the_readmes_picture_shows_a_real_report(monkeypatch):
    """If this fails, run `python3 dev.py docs`. The frame may differ between versions of rich."""
    monkeypatch.chdir(REPOSITORY)
    for name, value in draw_report.SCREEN.items():
        monkeypatch.setenv(name, value)
    drawn, stored = (
        "".join(re.findall(r"<text[^>]*>([^<]*)", svg))
        for svg in (draw_report.picture(), draw_report.PICTURE.read_text(encoding="utf-8"))
    )
    assert drawn == stored and "xcc-mapping" in stored


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    targets = [(page.parent / name if name else page, anchor) for name, anchor in links]
    assert [
        (path, anchor) for path, anchor in targets if not path.exists() or (anchor and anchor not in anchors_of(path))
    ] == []


EXAMPLES = [
    pytest.param(block, int(exit_code or 0), id=f"{page.name}-{number}")
    for page in MANUAL
    for number, (exit_code, block) in enumerate(
        re.findall(r"```console(?: exit=(\d))?\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    )
]


@pytest.mark.parametrize(("block", "exit_code"), EXAMPLES)
def test_a_console_block_shows_real_output(cli, tmp_path, monkeypatch, request, block, exit_code):
    """Its commands run in order, beside a copy of `fixtures/`. A line `...` stands for any number of lines.

    They must exit with 0, or with the code that follows the fence, as in "```console exit=1".
    """
    if "--tensile-root" in block:
        request.getfixturevalue("confinable")
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    assert block.startswith("$ ")
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        assert shown.strip(".\n"), "an example must show some of its output"
        program, *arguments = shlex.split(command.replace("\\\n", " "))
        assert program == "yamlcheck"
        ran = cli(*arguments)
        printed = "".join(f"{line.rstrip()}\n" for line in (ran.out + ran.err).splitlines())
        pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(f"{line}\n") for line in shown.splitlines())
        assert re.fullmatch(rf"{pattern}\n*", printed), printed
        assert ran.code == exit_code, printed
