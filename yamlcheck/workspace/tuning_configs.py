"""Opens a tuning config as the tuner of its checkout would."""

import os

from ..schema.revisions import Revision, latest_revision
from ..tuning.config import Config, read_config
from ..tuning.tuner import Tuner, todays_tuner, tuner_of
from ..yaml.text import decode
from .settings import Job, Settings
from .workspace import Workspace


def tuner_for(job: Job) -> Tuner:
    return tuner_of(job.package) if job.package and job.revision == "auto" else todays_tuner()


def open_config(workspace: Workspace, job: Job, source: bytes) -> Config | None:
    """None for other YAML. Raises ReadError."""
    return read_config(decode(source), tuner_for(job), workspace.revision(job), workspace.kernels(job))


def tables_here(settings: Settings) -> tuple[Revision, Tuner]:
    """Those for a file in the current folder. Outside a checkout they are the latest, which accept the most."""
    workspace = Workspace(settings)
    job = workspace.job(os.path.join(os.curdir, "any.yaml"))
    return workspace.revision(job) or latest_revision(), tuner_for(job)
