"""The GridBased search, and the rules on grids."""

import itertools
import json

import pytest

from yamlcheck.logic.document import parse_logic
from yamlcheck.logic.table import table_of
from yamlcheck.lookup.grid import Grid

from ..support import GRID

POINTS = sorted(itertools.product((64, 128), (64, 256), (1,), (100, 300)))


def walk(points, size, accepts=lambda point: True):
    return Grid(points).walk(size, lambda row: accepts(points[row]))


@pytest.mark.parametrize(
    ("size", "point", "folded"),
    [
        ((65, 10, 1, 200), (128, 64, 1, 300), None),
        ((999, 999, 1, 1), (128, 256, 1, 100), None),
        ((8, 8, 16, 90), (64, 256, 1, 100), (8, 128, 1, 90)),
        ((9, 8, 16, 90), (128, 64, 1, 100), (144, 8, 1, 90)),
    ],
)
def test_sizes_are_rounded_up_and_batches_folded(size, point, folded):
    result = walk(POINTS, size)
    assert (POINTS[result.found], result.folded, result.refused) == (point, folded, [])


def test_refusals_lead_to_the_next_k_then_the_next_cell_and_at_last_backwards():
    result = walk(POINTS, (128, 64, 1, 90), lambda point: point == (64, 64, 1, 300))
    assert (result.found, result.refused) == (1, [4, 5, 6, 7, 3, 2])


def test_a_row_that_folding_would_discard_is_not_passed_over():
    assert walk(POINTS, (8, 8, 16, 90), lambda point: point[1] == 256).refused == []


def test_the_read_past_the_table_is_told_and_not_guessed():
    points = [(64, 64, 1, 64), (64, 64, 8, 64)]
    result = walk(points, (64, 64, 1, 64), lambda point: point[2] == 8)
    assert (result.found, result.reads_past_end) == (None, True)


def test_every_answer_of_the_compiled_runtime(shared, unpack):
    files = json.loads((shared / "facts" / "selection-answers.json").read_text())["files"]
    names = tuple(file["path"] for file in files)
    folder = unpack("2025", lambda _, member: member.name.endswith(names))
    for file in files:
        table = table_of(parse_logic(next(folder.glob(f"**/{file['path']}")).read_bytes()))
        sizes, rows, solutions = zip(
            *sorted(zip(table.sizes, table.positions, table.solutions, strict=True)), strict=True
        )
        for query in file["queries"]:
            for key, every in ("row", 1), ("row_if_refusing", 7):
                result = Grid(sizes).walk(tuple(query["size"]), lambda at: solutions[at] % every == 0)  # noqa: B023
                found = None if result.found is None else rows[result.found]
                assert ("undefined" if result.reads_past_end else found) == query[key]


def grid_with(tree, *points):
    full = itertools.product((256, 1024, 2048), (128, 512, 1024, 4096))
    rows = "".join(f"- [[{m}, {n}, 1, 512], [1, 0.0]]\n" for m, n in (*full, *points))
    return tree.edit(GRID, "RangeLogic", rows + "RangeLogic")


@pytest.mark.parametrize(
    ("points", "told"),
    [
        ([(1500, 64)], "M from 1025 to 1500, whatever its N"),
        ([(3000, 64)], "M of 2049 or more, whatever its N"),
        ([(257, 64), (1500, 64)], "M from 1025 to 1500, whatever its N (and 1 more like it)"),
        ([(1, 1)], None),
        ([(1500, 64), (1500, 4096)], None),
    ],
)
def test_a_lone_point_says_what_it_takes(tree, points, told):
    messages = [finding.message for finding in tree.findings(grid_with(tree, *points))]
    assert [message.partition("every problem with ")[2] for message in messages] == ([told] if told else [])


def test_a_solution_without_a_row_does_not_help_odd_sizes(tree):
    tree.edit(GRID, "[1, 0.0]", "[0, 0.0]")
    assert tree.found(GRID) == [("grid-refuses-odd-sizes", "warning", "AssertSummationElementMultiple: 32")]


def test_a_grid_is_said_to_try_both_rows_of_one_size(tree):
    (finding,) = tree.findings(tree.edit(GRID, "[256, 256, 1, 256]", "[2048, 2048, 1, 2048]"))
    assert "tries both" in finding.help
