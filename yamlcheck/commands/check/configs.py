"""Checking and repairing one tuning config."""

from collections.abc import Callable

from ...findings import Defect
from ...results import FileResult
from ...tuning.findings import refuse_absurd, report_empty_groups, report_survivors
from ...tuning.plan import Plan
from ...workspace.settings import Job
from ...workspace.tuning_configs import open_config
from ...workspace.workspace import Workspace
from ...yaml.edits import splice
from ...yaml.errors import ReadError


def check_config(workspace: Workspace, job: Job, source: bytes) -> FileResult | None:
    config = open_config(workspace, job, source)
    if config is None:
        return None
    counts = Plan(config, "")
    if not refuse_absurd(counts):
        report_empty_groups(counts)
        for gpu in job.gpus:
            report_survivors(Plan(config, gpu, workspace.judge(job)))
    return config.result()


def repair_config(
    workspace: Workspace, job: Job, source: bytes, is_wanted: Callable[[Defect], bool]
) -> tuple[bytes, int] | None:
    """The new bytes and the number of repairs, which is 0 unless each removes a mismatch. None for other YAML."""
    config = open_config(workspace, job, source)
    if config is None:
        return None
    edits = {
        ((node.start, node.end), defect.fix)
        for defect, node in config.reading.defects.items()
        if defect.fix and is_wanted(defect) and not node.holds_anchor  # whose aliases may need the type that it has
    }
    repaired, count = splice(source, sorted(edits))
    try:
        after = open_config(workspace, job, repaired)
    except ReadError:
        return source, 0
    # An alias may carry a repair to a key that wants the old type.
    errors = [sum(defect.rule == "wrong-type" for defect in each.reading.defects) for each in (config, after or config)]
    return (repaired, count) if errors[1] <= errors[0] - count else (source, 0)
