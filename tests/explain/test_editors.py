"""The set-ups of docs/hooks.md, taken from the page."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from ..support import COMMAND, EQUALITY, FAULTY, FIXTURES, REPOSITORY
from .language_server import LanguageServer


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (REPOSITORY / "docs" / "hooks.md").read_text("utf-8"), re.DOTALL)


def test_the_problem_matcher_reads_every_finding(tree, cli):
    (task,) = json.loads(blocks("json")[1])["tasks"]
    pattern, path = task["problemMatcher"]["pattern"], os.path.abspath(FAULTY)
    lines = cli(*(argument.replace("${file}", path) for argument in task["args"])).out.splitlines()
    groups = [pattern[name] for name in ("file", "line", "column", "severity", "code", "message")]
    read = [re.match(pattern["regexp"], line).group(*groups) for line in lines]
    assert read and read == [(*map(str, f.location[:3]), f.severity, f.rule, f.message) for f in tree.findings(path)]


@pytest.mark.skipif(os.name != "posix" or not shutil.which("vim"), reason="needs vim and a POSIX shell")
def test_vim_lists_the_findings_of_the_file_and_of_the_buffer(tree):
    path = tree.write("my gemm.yaml", tree.text(EQUALITY).replace("SourceSwap: true", "SourceSwap: 1", 1))
    Path(tree.write("bin/yamlcheck", f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')).chmod(0o755)
    save = "call writefile([json_encode(filter(getqflist(), 'v:val.valid'))], 'found', 'a')"
    script = [blocks("vim")[0], "silent make", save, "1 put! ='# unsaved'", "Yamlcheck", save, "qall!"]
    variables = {"PATH": f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(REPOSITORY)}
    command = ["vim", "-N", "-u", "NONE", "-i", "NONE", "-n", "-es", "-S", tree.write("try.vim", "\n".join(script))]
    subprocess.run([*command, path], env=os.environ | variables, stdin=subprocess.DEVNULL, timeout=60, check=True)
    (finding,) = tree.findings(path)
    _, line, column = finding.location[:3]
    listed = [
        [(x["lnum"], x["col"], x["type"], x["text"]) for x in json.loads(each)]
        for each in tree.text("found").splitlines()
    ]
    assert listed == [[(at, column, "e", f"[wrong-type] {finding.message}")] for at in (line, line + 1)]


@pytest.fixture
def server(tree, cli):
    if not (program := shutil.which("yaml-language-server")):
        pytest.skip("needs npm's yaml-language-server on PATH")
    for kind in ("logic", "tuning"):
        tree.write(f".vscode/{kind}.schema.json", cli("schema", kind).out)
    with subprocess.Popen([program, "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield LanguageServer(process, json.loads(blocks("json")[0])["yaml.schemas"])
        finally:
            process.terminate()


@pytest.mark.parametrize(
    ("folder", "path", "written", "wrong"),
    [
        ("Tensile/Logic/gfx942", EQUALITY, "DepthU: 64", "DepthU: true"),
        ("tuning", "tuning/sound.yaml", "DepthU: [32, 64]", "DepthU: [true]"),
    ],
)
def test_the_language_server_checks_completes_and_describes(server, folder, path, written, wrong):
    text = (FIXTURES / path).read_text()
    assert server.complaints(folder, text) == []
    assert server.complaints(folder, text.replace(written, wrong, 1)) == ["DepthU takes an integer: -1 or 2 to 1024."]
    offered = server.ask("completion", folder, text.replace(written, "Dep|", 1))["items"]
    assert "DepthU" in [item["label"] for item in offered]
    hover = server.ask("hover", folder, text.replace("DepthU", "Dep|thU", 1))["contents"]["value"]
    assert "The default is -1." in hover and "||" not in hover
