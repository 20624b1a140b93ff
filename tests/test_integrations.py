"""The hook, the action, the CMake gate, and the claim about `.dat` files."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import msgpack
import pytest
import yaml

from yamlcheck.schema.build import loads_as
from yamlcheck.schema.tables import table

from .check.test_selection import commit_all
from .support import EQUALITY, FAULTY, REPOSITORY

PROGRAMS = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


@pytest.mark.skipif(not shutil.which("bash"), reason="the action's steps are bash")
@pytest.mark.parametrize(("paths", "code"), [("library\n", 0), ("library\nfaulty\n", 1)])
def test_the_actions_check_step(tree, paths, code):
    script = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    inputs = {"PYTHON": sys.executable, "PATHS": paths, "ARGS": "--strict", "SARIF": "a.sarif"}
    environment = {**os.environ, **inputs, "GITHUB_STEP_SUMMARY": "summary.md"}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=environment, capture_output=True, text=True)
    assert (done.returncode, "::error file=faulty/" in done.stdout) == (code, bool(code))
    assert ("failed" if code else "passed") in tree.text("summary.md")
    assert '"version": "2.1.0"' in tree.text("a.sarif")


@pytest.mark.skipif(not shutil.which("bash"), reason="the action's steps are bash")
def test_the_action_reports_only_what_is_new_if_asked(tree):
    commit_all()
    tree.edit(FAULTY, "Valid: true", "Valid: false")
    script = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    inputs = {"PYTHON": sys.executable, "PATHS": "faulty", "NEW_SINCE": "HEAD", "GITHUB_STEP_SUMMARY": "summary.md"}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=os.environ | inputs, capture_output=True)
    assert (done.returncode, done.stdout.count(b"::error"), b"stored-invalid" in done.stdout) == (1, 1, True)


def test_the_cmake_gate_stops_the_build_until_the_logic_is_fixed(tree, cli):
    need(shutil.which("cmake"), "cmake")
    tree.write("known_bugs.yaml", "skips: []\n")
    tree.write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.18)
        project(demo NONE)
        include("{cli("cmake-dir").out.strip()}/Yamlcheck.cmake")
        add_custom_target(create-library ALL COMMAND "${{CMAKE_COMMAND}}" -E touch built)
        yamlcheck_gate(gate PATHS library ARCHITECTURES gfx942:xnack+ gfx950 KNOWN_BUGS known_bugs.yaml
                       BEFORE create-library)""",
    )
    environment = {**os.environ, "PATH": PROGRAMS}
    subprocess.run(["cmake", "-S", ".", "-B", "build"], env=environment, check=True, capture_output=True)

    def builds():
        Path("build/built").unlink(missing_ok=True)
        done = subprocess.run(["cmake", "--build", "build"], env=environment, capture_output=True)
        assert (done.returncode == 0) == Path("build/built").exists()
        return done.returncode == 0

    assert builds()
    tree.edit(EQUALITY, "WorkGroupMappingXCC: 1", "WorkGroupMappingXCC: 3")
    assert not builds()
    tree.write("known_bugs.yaml", f"skips: [{{path: {EQUALITY}, solution_index: 0}}]\n")
    assert builds()
    tree.write("library/gfx950/added.yaml", "")
    assert not builds()
    tree.write(".yamlcheck.yaml", "exclude: [added.yaml]\n")
    assert builds()


@pytest.mark.parametrize("page", ["README.md", "docs/hooks.md"])
def test_the_documented_cmake_lines_work_without_yamlcheck_on_the_path(tree, page):
    need(shutil.which("cmake"), "cmake")
    for lines in re.findall(r"```cmake\n(.*?)```", (REPOSITORY / page).read_text(encoding="utf-8"), re.DOTALL):
        start = "cmake_minimum_required(VERSION 3.19)\nproject(demo NONE)\nadd_custom_target(create-library ALL)\n"
        tree.write("CMakeLists.txt", start + lines)
        named = f"-DYAMLCHECK_EXECUTABLE={shutil.which('yamlcheck', path=PROGRAMS)}"
        for arguments in (["-S", ".", "-B", "build", named], ["--build", "build"]):
            environment = {**os.environ, "PATH": os.defpath}
            done = subprocess.run([shutil.which("cmake"), *arguments], env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
        assert "no findings in 5 files" in done.stdout


READER = """
#include <cstdint>
#include <iostream>
#include <iterator>
#include <msgpack.hpp>
#include <string>
#include <vector>
template <class T> void attempt(const msgpack::object& value) {
    try { T field; value.convert(field); std::cout << 1; } catch (const std::bad_cast&) { std::cout << 0; }
}
int main() {
    std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
    auto unpacked = msgpack::unpack(bytes.data(), bytes.size());
    for (auto& value : unpacked.get().as<std::vector<msgpack::object>>()) { ATTEMPTS std::cout << "\\n"; }
}
"""
VALUES = [True, False, None, 0, 1, -1, 1.0, 0.5, "", "1", 32767, 32768, -32769, 2**31, -(2**31) - 1, 2**63, 2**64 - 1]
VALUES += [[1, 2, 3], [1.0, 2, 3], [True, 2, 3], [-1, 2, 3], [None], []]


def test_what_is_said_to_break_the_load_throws_in_msgpack_cxx(tmp_path):
    need(shutil.which("c++") and Path("/usr/include/msgpack.hpp").exists(), "libmsgpack-cxx-dev with a compiler")
    types = [*table("wire_types")["accepts"], "size_t[3]", "int[4]"]
    spelt = {
        "string": "std::string",
        "enum": "std::string",
        "size_t[3]": "std::vector<size_t>",
        "int[4]": "std::vector<int>",
    }
    attempts = "".join(f"attempt<{spelt.get(name, name)}>(value);" for name in types)
    (tmp_path / "reader.cpp").write_text(READER.replace("ATTEMPTS", attempts))
    subprocess.run(["c++", "-std=c++17", "-DMSGPACK_NO_BOOST", "reader.cpp", "-o", "reader"], cwd=tmp_path, check=True)
    loaded = subprocess.run([tmp_path / "reader"], input=msgpack.packb(VALUES), capture_output=True, check=True)
    claimed = ["".join(str(int(loads_as(name, value))) for name in types) for value in VALUES]
    assert loaded.stdout.decode().split() == claimed
