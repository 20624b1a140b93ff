"""A checkout's code at hand: a worker when one is needed, and a digest of all that its answers depend on."""

import contextlib
import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar, get_args, get_origin

from ..files import read_bytes
from ..findings import WorkerLost
from ..schema.gpus import GPUS
from ..schema.tables import table
from ..upstream.checkout import Store
from ..upstream.sources import NEVER_IMPORTED
from . import programs
from .capabilities import STINKYTOFU_GPUS, capability_tables
from .confinement import Unconfinable
from .process import LARGEST_ANSWER, Worker

DEFAULT_SECONDS = 30.0
MOST_LOSSES_IN_A_ROW = 3
LARGEST_TEXT = 64 * 2**20  # of bytecode or assembly
MOST_FILES_READ = 10_000
ASK_A_BUILDS_PYTHON = "name the interpreter of a working build with --engine-python"
_UNLISTED = frozenset((*NEVER_IMPORTED, "Source", "__pycache__"))

Record = TypeVar("Record", bound=tuple[Any, ...])


class Options(NamedTuple):
    """What the user has chosen."""

    python: str | None = None
    seconds: float | None = None
    assembler: str | None = None
    kernels: str | None = None  # a folder to use in place of the package's
    may_be_unconfined: bool = False


class Runtime(NamedTuple):
    """What the checkout runs on, or else why it cannot be imported."""

    has_rocisa: bool = False
    stands_in: bool = False  # the checkout imports rocisa, and gets ours
    has_loader: bool = False
    message: str = ""
    file: str = ""
    line: int = 0
    bytecode: bytes = b""  # for later workers on the same sources, and never opened here


class CannotRun(Exception):
    """The checkout's code cannot be confined or imported. Its arguments are why, and the way to get it run."""


def record(kind: type[Record], fields: Any) -> Record:
    """What a worker has sent, as a named tuple of plain types. Raises WorkerLost if it is anything else."""
    types = kind.__annotations__
    with contextlib.suppress(AttributeError, KeyError, TypeError):
        if all(_is_of(value, types[name]) for name, value in fields.items()):
            return kind(**fields)
    raise WorkerLost("sent something that is no answer")


def _is_of(value: Any, wanted: Any) -> bool:
    if type(value) is wanted or type(value) is get_origin(wanted):
        return True
    return type(value) is str and value in get_args(wanted)  # of a Literal


class Session:
    """It starts a worker when first asked, and another after losing one. It may be forked or pickled."""

    def __init__(self, package: str, options: Options, store: Store | None, *, generates: bool = False) -> None:
        """Raises CannotRun, and UsageError for a program that does not exist."""
        self.package = os.path.realpath(package)
        self.store = store
        self.seconds = options.seconds or DEFAULT_SECONDS
        self.assembler = programs.assembler(options.assembler, is_needed=generates)
        self.is_confined = True
        self.has_lost_a_worker = False
        self.late: dict[str, str] = {}  # what was read only after the import
        self._options = options
        self._generates = generates
        self._python = programs.interpreter(options.python)
        self._worker: Worker | None = None
        self._losses = 0
        self._last_loss = ""
        self._digests: dict[str, str] = {}
        self._imported: list[str] = []
        self.runtime = Runtime()
        self.digest, self.runtime = self._recalled() or self._learnt()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_worker": None}

    def close(self) -> None:
        if self._worker:
            self._worker.stop()

    def ask(self, request: Any, count: int, seconds: float = 0, largest: int = LARGEST_ANSWER) -> Iterator[Any]:
        """Raises WorkerLost if the code hangs or ends its process."""
        if self._losses >= MOST_LOSSES_IN_A_ROW:
            raise WorkerLost(f"was given up after {self._losses} failures in a row; it last {self._last_loss}")
        try:
            if not (self._worker and self._worker.stop.alive and self._worker.owner == os.getpid()):
                self._start()
            assert self._worker
            for answer in self._worker.ask(request, count, seconds or self.seconds, self._note, largest):
                self._losses = 0
                yield answer
        except CannotRun as error:
            raise self._counted(WorkerLost(error.args[0])) from None
        except WorkerLost as lost:
            raise self._counted(lost) from None

    def forgive(self) -> None:
        self._losses = 0

    def _counted(self, lost: WorkerLost) -> WorkerLost:
        self.has_lost_a_worker, self._losses, self._last_loss = True, self._losses + 1, self._placed(lost)
        return WorkerLost(self._last_loss, timed_out=lost.timed_out)

    def _placed(self, lost: WorkerLost) -> str:
        place = re.search(rf'File "{re.escape(os.path.join(self.package, ""))}(.*)", line (\d+)', lost.last_words)
        return f"{lost} at {place[1]}:{place[2]}" if place else str(lost)

    def remember(self, key: tuple[Any, ...], value: Any) -> None:
        """Keeps an answer for as long as the code that gave it is the same."""
        if self.store:
            self.store.put((self.digest, *key), (tuple(self.late.items()), value))

    def recall(self, key: tuple[Any, ...]) -> Any:
        late, value = (self.store and self.store.get((self.digest, *key))) or ((), None)
        if not self.is_current(late):
            return None
        self.late.update(late)
        return value

    def is_current(self, sources: Iterable[tuple[str, str]]) -> bool:
        return all(self._digest_of_file(path) == digest for path, digest in sources)

    def _note(self, path: Any) -> None:
        if type(path) is not str or len(self.late) > MOST_FILES_READ:
            raise ValueError
        if path not in self._imported:
            self.late[path] = self._digest_of_file(path)

    def _digest_of_file(self, path: str) -> str:
        if path not in self._digests:
            try:
                self._digests[path] = hashlib.sha256(read_bytes(os.path.join(self.package, path))).hexdigest()
            except OSError:
                self._digests[path] = ""
        return self._digests[path]

    def _digest_of(self, imported: Iterable[str]) -> str:
        tools = self._python.identity, self.assembler and self.assembler.identity, self._generates
        sources = [(path, self._digest_of_file(path)) for path in imported]
        return hashlib.sha256(ascii((os.path.basename(self.package), tools, sources)).encode()).hexdigest()

    def _listing_key(self) -> tuple[Any, ...]:
        """With the same files present, the same sources import the same others."""
        names = sorted(os.listdir(os.path.dirname(self.package)))
        for folder, subfolders, files in os.walk(self.package):
            subfolders[:] = sorted(set(subfolders) - _UNLISTED)
            names += [folder[len(self.package) :], *subfolders, *sorted(files)]
        return "imports", self._generates, self._options.may_be_unconfined, names

    def _recalled(self) -> tuple[str, Runtime] | None:
        """Without running anything."""
        imported = self.store.get(self._listing_key()) if self.store else None
        runtime = self.store.get((self._digest_of(imported), "runtime")) if self.store and imported else None
        if runtime is None or not imported:
            return None
        self._imported = list(imported)
        return self._digest_of(imported), Runtime(*runtime)

    def _learnt(self) -> tuple[str, Runtime]:
        runtime = self._start()
        self._imported, self.late = list(self.late), {}
        digest = self._digest_of(self._imported)
        if self.store and self.is_confined:
            self.store.put(self._listing_key(), self._imported)
            self.store.put((digest, "runtime"), runtime)
        return digest, runtime

    def _start(self) -> Runtime:
        try:
            self._worker = self._new_worker()
            (answer,) = self._worker.ask(self._setup(), 1, max(self.seconds, 1), self._note, LARGEST_TEXT)
            runtime = record(Runtime, answer)
        except WorkerLost as lost:
            runtime = Runtime(message=f"it {self._placed(lost)}")
        except OSError as error:
            runtime = Runtime(message=f"{self._python.path} does not start: {error.strerror}")
        if runtime.message:
            self.close()
            where = f" ({runtime.file}:{runtime.line})" if runtime.file else ""
            raise CannotRun(f"cannot be imported: {runtime.message[:400]}{where}", ASK_A_BUILDS_PYTHON)
        return runtime

    def _new_worker(self) -> Worker:
        readable = [self.package, os.path.dirname(self.package), *filter(None, [self._options.kernels])]
        variables = {"PYTHONPATH": os.pathsep.join(programs.search_path(self._options.python))}
        if self.assembler:
            readable += self.assembler.readable
            variables["PATH"] = os.path.dirname(os.path.realpath(self.assembler.path))  # where its linker lies
        try:
            return Worker(self._python, readable, variables, is_confined=self.is_confined)
        except Unconfinable as error:
            if not self._options.may_be_unconfined:
                raise CannotRun(f"cannot be confined: {error}", "pass --engine checkout if you trust it") from None
        self.is_confined = False
        return self._new_worker()

    def _setup(self) -> Mapping[str, Any]:
        return {
            "package": self.package,
            "kernels": self._options.kernels,
            "assembler": self.assembler and self.assembler.path,
            "generates": self._generates,
            "bytecode": self.runtime.bytecode,
            "capabilities": list(capability_tables().items()),
            "data_types": [row["name"] for row in table("data_types")],
            "stinkytofu": [(GPUS[name].isa, name) for name in STINKYTOFU_GPUS],
        }
