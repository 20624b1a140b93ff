"""Checking and repairing one tuning config."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...findings import Defect
from ...fix.edits import splice
from ...logic.errors import ReadError
from ...logic.text import decode
from ...results import FileResult
from ...tuning.config import Config, read_config
from ...tuning.findings import refuse_absurd, report_empty_groups, report_survivors
from ...tuning.plan import Plan
from ...tuning.repairs import type_repairs
from ...tuning.tuner import Tuner, todays_tuner, tuner_of
from ..job import Job

if TYPE_CHECKING:
    from ...engine import CheckoutEngine
    from ..execute.file_checker import FileChecker


def tuner_for(job: Job) -> Tuner:
    return tuner_of(job.package) if job.package and job.revision == "auto" else todays_tuner()


def open_config(checker: "FileChecker", job: Job, source: bytes) -> Config | None:
    """None for other YAML. Raises ReadError."""
    return read_config(decode(source), tuner_for(job), checker.revision(job), checker.kernels(job))


def engine_of(checker: "FileChecker", job: Job) -> "CheckoutEngine | None":
    return checker.engines.of(job) if checker.engines.runs_checkouts else None


def check_config(checker: "FileChecker", job: Job, source: bytes) -> FileResult | None:
    """The result has no digest, and so is not cached: it depends on more of a checkout than logic does."""
    config = open_config(checker, job, source)
    if config is None:
        return None
    counts = Plan(config, "")
    if not refuse_absurd(counts):
        report_empty_groups(counts)
        for gpu in job.gpus:
            report_survivors(Plan(config, gpu, engine_of(checker, job)))
    return FileResult("config", list(config.reading.defects), revision=config.reading.revision.name)


def repair_config(
    checker: "FileChecker", job: Job, source: bytes, is_wanted: Callable[[Defect], bool]
) -> tuple[bytes, int] | None:
    """The new bytes and the number of repairs, which is 0 unless each removes a mismatch. None for other YAML."""
    config = open_config(checker, job, source)
    if config is None:
        return None
    repaired, count = splice(source, type_repairs(config, is_wanted))
    try:
        after = open_config(checker, job, repaired)
    except ReadError:
        return source, 0
    # An alias may carry a repair to a key that wants the old type.
    errors = [sum(defect.rule == "wrong-type" for defect in each.reading.defects) for each in (config, after or config)]
    return (repaired, count) if errors[1] <= errors[0] - count else (source, 0)
