"""Paths of the fixtures, and a scratch copy of them to edit."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from yamlcheck import Settings, check

REPOSITORY = Path(__file__).resolve().parents[1]
FIXTURES = REPOSITORY / "fixtures"
SHARED = REPOSITORY.parent / "shared"
KERNELS = FIXTURES / "custom_kernels"
COMMAND = [sys.executable, "-m", "yamlcheck"]

_NAME = "_Cijk_Alik_Bljk_HHS_BH_Bias.yaml"
EQUALITY = f"library/aquavanjaram/gfx942/Equality/aquavanjaram{_NAME}"
GRID = f"library/aquavanjaram/gfx942/GridBased/aquavanjaram{_NAME}"
GFX950 = f"library/gfx950/gfx950/Equality/gfx950{_NAME}"
RANGE = f"library/gfx950/gfx950/Range/gfx950{_NAME}"
LISTED = "library/gfx1250/Equality/gfx1250_Cijk_Alik_Bljk_BBS_BH.yaml"
FAULTY = "faulty/aquavanjaram/gfx942_38cu/Equality/gemm.yaml"


class Tree:
    """`library/` and `faulty/` in the current folder."""

    def __init__(self):
        for name in ("library", "faulty"):
            shutil.copytree(FIXTURES / name, name)

    def write(self, path, content):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def text(self, path):
        return Path(path).read_bytes().decode()

    def edit(self, path, *old_and_new):
        """Each old text changes where it first stands."""
        text = self.text(path)
        for old, new in zip(old_and_new[::2], old_and_new[1::2], strict=True):
            assert old in text
            text = text.replace(old, new, 1)
        return self.write(path, text)

    def move(self, path, folder):
        moved = self.write(f"library/{folder}/{Path(path).name}", self.text(path))
        if moved != path:
            Path(path).unlink()
        return moved

    def report(self, *paths, **settings):
        return check(paths or ["library"], Settings(**settings))

    def findings(self, *paths, **settings):
        return list(self.report(*paths, **settings).findings())

    def found(self, *paths, **settings):
        """(rule, severity, the line's text) of all but notes."""
        findings = self.findings(*paths, **settings)
        return [(f.rule, f.severity, f.location.source.strip()) for f in findings if f.severity != "note"]


def run_command(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def json_report(*arguments):
    return json.loads(run_command("--format", "json", *arguments).stdout)
