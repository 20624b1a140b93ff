"""Opens a tuning config as the tuner of its checkout would."""

from typing import TYPE_CHECKING

from ..tuning.config import Config, read_config
from ..tuning.tuner import Tuner, todays_tuner, tuner_of
from ..yaml.text import decode
from .job import Job
from .workspace import Workspace

if TYPE_CHECKING:
    from ..engine import CheckoutEngine


def tuner_for(job: Job) -> Tuner:
    return tuner_of(job.package) if job.package and job.revision == "auto" else todays_tuner()


def open_config(workspace: Workspace, job: Job, source: bytes) -> Config | None:
    """None for other YAML. Raises ReadError."""
    return read_config(decode(source), tuner_for(job), workspace.revision(job), workspace.kernels(job))


def engine_of(workspace: Workspace, job: Job) -> "CheckoutEngine | None":
    return workspace.engines.of(job) if workspace.engines.runs_checkouts else None
