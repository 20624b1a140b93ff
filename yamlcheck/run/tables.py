"""The tables that a file in the current folder would be checked against."""

import os

from ..logic.discovery import Found
from ..schema.revisions import Revision, latest_revision
from ..tuning.tuner import Tuner
from .config.file import Configs
from .config.options import Settings
from .execute.file_checker import FileChecker
from .select.files import jobs_for
from .tuning.check import tuner_for


def tables_here(settings: Settings) -> tuple[Revision, Tuner]:
    """Outside a checkout they are the latest, which accept whatever an earlier revision does."""
    (job,) = jobs_for([Found(os.path.join(os.curdir, "any.yaml"), None)], (), settings, Configs(settings.config))
    return FileChecker().revision(job) or latest_revision(), tuner_for(job)
