"""Draws the README's picture, docs/report.svg, from a real run."""

import io
import os
import shlex
from contextlib import redirect_stdout
from pathlib import Path

from rich.console import Console
from rich.text import Text

from yamlcheck.cli import run

REPOSITORY = Path(__file__).resolve().parents[1]
PICTURE = REPOSITORY / "docs" / "report.svg"
ARGUMENTS = ["fixtures/faulty", "--select", "xcc-mapping,dead-row"]
SCREEN = {"COLUMNS": "100", "LINES": "100", "TERM": "xterm", "NO_COLOR": ""}
# Rich's own frame would load a font from the web.
FRAME = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" xml:space="preserve">
<style>
.{unique_id}-matrix {{ font-family: monospace; font-size: {char_height}px; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


class Screen(io.StringIO):
    def isatty(self) -> bool:
        return True


def picture() -> str:
    """Needs `SCREEN` in the environment, and the repository as the current folder."""
    with redirect_stdout(Screen()) as screen:
        run([*ARGUMENTS, "--no-cache"])
    console = Console(record=True, file=io.StringIO(), width=int(SCREEN["COLUMNS"]))
    console.print(Text(f"$ yamlcheck {shlex.join(ARGUMENTS)}"), Text.from_ansi(screen.getvalue()), sep="\n")
    return console.export_svg(title="", code_format=FRAME, unique_id="report")


if __name__ == "__main__":
    os.environ.update(SCREEN)
    os.chdir(REPOSITORY)
    PICTURE.write_text(picture(), encoding="utf-8", newline="\n")
