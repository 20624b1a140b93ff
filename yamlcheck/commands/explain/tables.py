"""The tables that a file in the current folder would be checked against."""

import os

from ...schema.revisions import Revision, latest_revision
from ...tuning.tuner import Tuner
from ...workspace.settings import Settings
from ...workspace.tuning_configs import tuner_for
from ...workspace.workspace import Workspace


def tables_here(settings: Settings) -> tuple[Revision, Tuner]:
    """Outside a checkout they are the latest, which accept whatever an earlier revision does."""
    workspace = Workspace(settings)
    job = workspace.job(os.path.join(os.curdir, "any.yaml"))
    return workspace.revision(job) or latest_revision(), tuner_for(job)
