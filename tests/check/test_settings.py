import pytest

from yamlcheck import UsageError

from ..support import FAULTY

ALL = {"wrong-type", "xcc-mapping", "rejected-solution", "dead-row"}


@pytest.mark.parametrize(
    ("settings", "errors"),
    [
        ("", ALL),
        ("\ufeff---\r\nversion: 1 # é\r\nselect:\r\n  - dead-row\r\n", {"dead-row"}),
        ("ignore: [wrong-type, lds-limit]", {"xcc-mapping", "dead-row"}),
        ("severity: {wrong-type: warning, dead-row: note}", {"xcc-mapping", "rejected-solution"}),
        ("exclude: [gfx942_38cu]", set()),
        ("exclude: ['faulty/**/*.yaml']", set()),
        ("exclude: [aquavanjaram/gfx942_38cu]", ALL),
        ("exclude: ['gfx9[45]*']", set()),
        ("exclude: [faulty, '!gemm.yaml']", ALL),
        (
            "overrides: [{paths: ['*_38cu'], ignore: [wrong-type]}, {paths: [library], select: [chip-id]}]",
            ALL - {"wrong-type"},
        ),
    ],
)
def test_settings_are_found_above_the_file(tree, monkeypatch, settings, errors):
    tree.write(".yamlcheck.yaml", settings)
    monkeypatch.chdir("library")
    assert {f.rule for f in tree.findings(f"../{FAULTY}") if f.severity == "error"} == errors


def test_flags_win_over_settings(tree):
    tree.write(".yamlcheck.yaml", "ignore: [dead-row]")
    assert [f.rule for f in tree.findings(FAULTY, select=["dead-row"])] == ["dead-row"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("version: 1\nignroe: []", ":2: unknown key ignroe; did you mean ignore?"),
        ("select:\n- dead-row\n- wrong-typ", ":3: no rule or reject is called wrong-typ; did you mean wrong-type?"),
        ("overrides:\n- paths: [a]\n  severity: {dead-rows: note}", ":3: no rule or reject is called dead-rows"),
        ("severity: {dead-row: warn}", "did you mean warning?"),
        ("version: 2", "version 2 is not one"),
        ("select: [", "invalid YAML"),
        ('{"select": [], "select": []}', "duplicate key"),
        ('baseline: "a\\0b"', "NUL"),
        ("select: []\nselect: []", "duplicate key"),
        ("baseline: gone.json", "gone.json:1: the file cannot be read"),
    ],
)
def test_bad_settings_stop_the_run(tree, settings, message):
    tree.write(".yamlcheck.yaml", settings)
    with pytest.raises(UsageError) as raised:
        tree.report()
    assert message in str(raised.value)


def test_select_does_not_hide_a_file_that_was_not_checked(tree):
    assert tree.report(tree.write("a.yaml", "a: ["), select=["dead-row"]).exit_code == 1
