"""Checking one file, in whichever process."""

import hashlib
import os
import re
import zlib
from collections.abc import Mapping
from typing import Any

from ...findings import Defect, Spot, WorkerLost
from ...logic.document import check_end_of_list, parse_logic
from ...logic.errors import ReadError
from ...logic.kernels import KernelFolder
from ...logic.place import surroundings_of
from ...logic.text import read_source
from ...results import IDENTITY_BYTES, INTERNAL_ERROR, FileResult
from ...rules import CheckedFile, check_file
from ...rules.library import facts_of
from ...schema.build import TODAYS_BUILD
from ...schema.revisions import Revision, named_revision
from ...tuning.recognise import resembles_config
from ...upstream.checkout import Checkout, Store, checkout_of, unseen_revision
from ...upstream.finding import build_script_of, pinning_project_around
from ...upstream.sources import read_sources
from ..config.options import Settings
from ..job import Job
from .engines import Engines

_RETYPED = re.compile(r"True|False|\.0\b")  # what --fix changes


class FileChecker:
    """Opens jobs. It holds the checkouts and kernels of one run, and can be sent to a worker."""

    def __init__(self, store: Store | None = None, settings: Settings | None = None) -> None:
        self.engines = Engines(settings or Settings())
        self._store = store
        self._checkouts: dict[str, Checkout] = {}
        self._projects: dict[str, str | None] = {}
        self._build_scripts: dict[str, str] = {}
        self._kernels: dict[str, KernelFolder] = {}

    def checkout(self, package: str) -> Checkout:
        if package not in self._checkouts:
            self._checkouts[package] = checkout_of(read_sources(package), self._store)
        return self._checkouts[package]

    def pinning_project(self, job: Job) -> str | None:
        """The hipSPARSELt around a file, if its TensileLite was not found."""
        if job.package:
            return None
        return pinning_project_around(os.path.dirname(os.path.abspath(job.path)), self._projects)

    def _build_script(self, job: Job) -> str | None:
        project = self.pinning_project(job)
        if project and project not in self._build_scripts:
            self._build_scripts[project] = build_script_of(project)
        return self._build_scripts[project] if project else None

    def revision_key(self, job: Job) -> str | None:
        """Changes whenever `revision(job)` could."""
        if job.revision != "auto":
            return job.revision
        if job.package:
            return self.checkout(job.package).digest
        script = self._build_script(job)
        return None if script is None else digest_of(script.encode())

    def kernels(self, job: Job) -> KernelFolder | None:
        if job.kernels and job.kernels not in self._kernels:
            self._kernels[job.kernels] = KernelFolder(job.kernels)
        return self._kernels[job.kernels] if job.kernels else None

    def revision(self, job: Job) -> Revision | None:
        if job.revision != "auto":
            return named_revision(job.revision)
        if job.package:
            return self.checkout(job.package).revision
        script = self._build_script(job)
        return None if script is None else unseen_revision(script)

    def open(self, job: Job, source: bytes) -> CheckedFile | None:
        """None for YAML that is not logic. Raises ReadError."""
        logic = parse_logic(source, job.path)
        if logic is None:
            return None
        revision = self.revision(job)
        check_end_of_list(logic, job.path, revision.build if revision else TODAYS_BUILD)
        place = surroundings_of(job.path).place
        file = CheckedFile(logic, os.path.basename(job.path), place, revision, self.kernels(job))
        return self.engines.attach(file, job, source)

    def _open_or_check_config(self, job: Job, source: bytes) -> CheckedFile | FileResult | None:
        """Logic is tried first, so that it pays nothing for this."""
        try:
            return self.open(job, source) or self._check_config(job, source)
        except ReadError:
            if result := self._check_config(job, source):  # which may use aliases, or be named like logic
                return result
            raise

    def _check_config(self, job: Job, source: bytes) -> FileResult | None:
        if not (job.may_be_config and resembles_config(source)):
            return None
        from ..tuning.check import check_config

        return check_config(self, job, source)

    def check(self, job: Job) -> FileResult:
        digest = ""
        try:
            source = read_source(job.path)
            digest = digest_of(source)
            file = self._open_or_check_config(job, source)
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
        kernels = file.kernels
        return FileResult(
            "logic",
            defects=defects,
            identities=b"".join(map(_identity, file.logic.solutions)),
            unconfirmed=sum(derived.outcome == "unconfirmed" for derived in file.derived),
            hand_written=tuple(file.kernel_names),
            facts=facts_of(file),
            is_shaped=file.logic.is_shaped,
            revision=file.revision.name,
            kernels=tuple((name, kernels.digest(name)) for name in sorted(set(file.kernel_names.values())))
            if kernels
            else (),
            digest=digest,
        )


def digest_of(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()


def _identity(solution: Mapping[Any, Any]) -> bytes:
    """By name where there is one, so that editing a parameter does not make it another solution."""
    name = solution.get("SolutionUID") or solution.get("SolutionNameMin") or solution.get("KernelNameMin")
    if not name:
        name = sorted(f"{key}={value}" for key, value in solution.items() if key != "SolutionIndex")
        name = _RETYPED.sub(lambda found: {"True": "1", "False": "0"}.get(found[0], ""), str(name))
    return zlib.crc32(str(name).encode(errors="replace")).to_bytes(IDENTITY_BYTES, "big")


def _unfinished(lost: WorkerLost) -> Defect:
    help = "look at the checkout's code there" + "; if it is only slow, raise --engine-timeout" * lost.timed_out
    message = f"the file is unchecked, since the checkout's code did not finish it: {lost}"
    return Defect(message, Spot(line=1), help, rule=INTERNAL_ERROR)


def internal_error(cause: str) -> Defect:
    help = "the file is unchecked; if this happens again, please report it with the file"
    return Defect(f"yamlcheck failed on this file: {cause}", Spot(line=1), help, rule=INTERNAL_ERROR)
