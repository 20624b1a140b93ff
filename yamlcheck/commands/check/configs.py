"""Checking and repairing one tuning config."""

from collections.abc import Callable

from ...findings import Defect
from ...results import FileResult
from ...tuning.findings import refuse_absurd, report_empty_groups, report_survivors
from ...tuning.plan import Plan
from ...tuning.repairs import type_repairs
from ...workspace.job import Job
from ...workspace.tuning_configs import open_config
from ...workspace.workspace import Workspace
from ...yaml.edits import splice
from ...yaml.errors import ReadError


def check_config(workspace: Workspace, job: Job, source: bytes) -> FileResult | None:
    """The result has no digest, and so is not cached: it depends on more of a checkout than logic does."""
    config = open_config(workspace, job, source)
    if config is None:
        return None
    counts = Plan(config, "")
    if not refuse_absurd(counts):
        report_empty_groups(counts)
        for gpu in job.gpus:
            report_survivors(Plan(config, gpu, workspace.judge(job)))
    return FileResult("config", list(config.reading.defects), revision=config.reading.revision.name)


def repair_config(
    workspace: Workspace, job: Job, source: bytes, is_wanted: Callable[[Defect], bool]
) -> tuple[bytes, int] | None:
    """The new bytes and the number of repairs, which is 0 unless each removes a mismatch. None for other YAML."""
    config = open_config(workspace, job, source)
    if config is None:
        return None
    repaired, count = splice(source, type_repairs(config, is_wanted))
    try:
        after = open_config(workspace, job, repaired)
    except ReadError:
        return source, 0
    # An alias may carry a repair to a key that wants the old type.
    errors = [sum(defect.rule == "wrong-type" for defect in each.reading.defects) for each in (config, after or config)]
    return (repaired, count) if errors[1] <= errors[0] - count else (source, 0)
