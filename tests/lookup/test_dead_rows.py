"""The dead rows of one solution travel packed, and must behave as if they did not."""

from ..support import EQUALITY


def rows(ks):
    return "".join(f"- - [64, 64, 1, {k}]\n  - [0, 1.0]\n" for k in ks) + "RangeLogic"


def test_many_dead_rows_are_one_defect_with_the_right_count(tree):
    report = tree.report(tree.edit(EQUALITY, "RangeLogic", rows(range(1, 9000, 2))))
    (finding,) = report.findings()
    assert finding.message.endswith("K = 1 is not a multiple of 32 (and 4,499 more like it)")
    assert len(report.files[0].result.defects) == 1


def test_a_baseline_goes_row_by_row(tree):
    tree.report(tree.edit(EQUALITY, "RangeLogic", rows((1, 3, 5))), write_baseline="b.json")
    (finding,) = tree.findings(tree.edit(EQUALITY, "RangeLogic", rows([7])), baseline="b.json")
    assert finding.message.endswith("K = 7 is not a multiple of 32")
    assert "[64, 64, 1, 7]" in finding.location.source
