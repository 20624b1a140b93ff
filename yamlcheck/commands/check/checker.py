"""Checking one file, in whichever process."""

from collections import Counter

from ...analysis.checked_file import CheckedFile
from ...analysis.identity import fingerprint
from ...analysis.member import facts_of
from ...findings import Defect, Spot, WorkerLost
from ...results import INTERNAL_ERROR, FileResult
from ...rules import check_file
from ...tuning.recognise import resembles_config
from ...workspace.job import Job
from ...workspace.workspace import Workspace, digest_of
from ...yaml.errors import ReadError
from ...yaml.text import read_source


def check_job(workspace: Workspace, job: Job) -> FileResult:
    digest = ""
    try:
        source = read_source(job.path)
        digest = digest_of(source)
        file = _open_or_check_config(workspace, job, source)
        del source  # as large as the text, and the derivation is yet to take its share
    except ReadError as error:
        # A baseline knows it by its bytes, so that it does not stay unchecked whatever is done to it.
        defect = Defect(error.message, error.at, error.help, subject=digest[:12], rule=error.fault)
        return FileResult("broken", [defect], digest=digest)
    except MemoryError:
        message = f"the file's size, {job.size:,} bytes, passes the limit of the memory at hand"
        return FileResult("broken", [Defect(message, Spot(line=1), rule="limit-exceeded")])
    if not isinstance(file, CheckedFile):
        return file or FileResult("other", digest=digest)
    try:
        defects = check_file(file)
    except WorkerLost as lost:
        return FileResult("broken", [_unfinished(lost)])  # without a digest, it is not cached
    kernels, names = file.kernels, sorted(set(file.kernel_names.values()))
    return FileResult(
        "logic",
        defects=defects,
        identities=b"".join(map(fingerprint, file.logic.solutions)),
        unconfirmed=sum(derived.outcome == "unconfirmed" for derived in file.derived),
        hand_written=tuple(file.kernel_names),
        facts=facts_of(file),
        is_shaped=file.logic.is_shaped,
        revision=file.revision.name,
        kernels=tuple((name, kernels.digest(name)) for name in names) if kernels else (),
        digest=digest,
        by_checkout=sum(derived.by_checkout for derived in file.derived),
        excuses=tuple(Counter(derived.excuse for derived in file.derived if derived.excuse).items()),
        sources=file.judge.sources(),
        kernel_keys=_kernel_keys(file) if workspace.settings.generate else (),
    )


def _kernel_keys(file: CheckedFile) -> tuple[str, ...]:
    from ...analysis.generated import kernel_key

    return tuple(kernel_key(file, position) for position in range(len(file.derived)))


def _open_or_check_config(workspace: Workspace, job: Job, source: bytes) -> CheckedFile | FileResult | None:
    """Logic is tried first, so that it pays nothing for this."""
    try:
        return workspace.open(job, source) or _check_config(workspace, job, source)
    except ReadError:
        if result := _check_config(workspace, job, source):  # which may use aliases, or be named like logic
            return result
        raise


def _check_config(workspace: Workspace, job: Job, source: bytes) -> FileResult | None:
    if not (job.may_be_config and resembles_config(source)):
        return None
    from .configs import check_config

    return check_config(workspace, job, source)


def _unfinished(lost: WorkerLost) -> Defect:
    help = "look at the checkout's code there" + "; if it is only slow, raise --engine-timeout" * lost.timed_out
    message = f"the file is unchecked, since the checkout's code did not finish it: it {lost}"
    return Defect(message, Spot(line=1), help, rule=INTERNAL_ERROR)


def internal_error(cause: str) -> Defect:
    help = "the file is unchecked; if this happens again, please report it with the file"
    return Defect(f"yamlcheck failed on this file: {cause}", Spot(line=1), help, rule=INTERNAL_ERROR)
