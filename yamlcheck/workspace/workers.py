"""Worker processes. Each has one item at a time, so the death of one names its file and loses nothing else."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # how much is done, and how much there is


class Failed(NamedTuple):
    """In place of the result of an item on which the work raised, or the worker died."""

    cause: str


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def run_all(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[tuple[Item, Result | Failed]]:
    """Start the items in order, and yield each as it ends."""
    if min(workers, len(items)) <= 1:
        return ((item, _guarded(work, item)) for item in items)
    return _in_workers(work, items, workers)


def _guarded(work: Callable[[Item], Result], item: Item) -> Result | Failed:
    # A file makes millions of objects and next to no cycles, so collecting once a file saves a third of the time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return work(item)
    except Exception as error:
        import traceback

        frame = traceback.extract_tb(error.__traceback__)[-1]
        return Failed(
            f"{type(error).__name__} in {os.path.basename(frame.filename)}:{frame.lineno}: {str(error)[:200]}"
        )
    finally:
        if was_collecting:
            gc.enable()


def _serve(work: Callable[[Any], Any], pipe: "Connection", inherited: "list[Connection]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us
    for other in inherited:
        other.close()  # or we would outlive a killed parent
    try:
        while True:
            pipe.send(_guarded(work, pipe.recv()))
    except (EOFError, OSError):
        return


def _in_workers(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[tuple[Item, Result | Failed]]:
    import multiprocessing
    from multiprocessing.connection import wait

    waiting = list(reversed(items))
    processes: dict[Any, Any] = {}
    busy: dict[Any, Item] = {}

    def start_worker() -> Any:
        ours, theirs = multiprocessing.Pipe()
        inherited = [*processes, ours] if multiprocessing.get_start_method() == "fork" else []
        process = multiprocessing.Process(target=_serve, args=(work, theirs, inherited), daemon=True)
        process.start()
        processes[ours] = process
        theirs.close()
        return ours

    def hand_out(pipe: Any) -> None:
        busy[pipe] = waiting.pop()
        try:
            pipe.send(busy[pipe])
        except OSError:
            return  # it has died, which the next read shows

    try:
        while waiting or busy:
            while waiting and len(busy) < workers:
                hand_out(start_worker())
            ready: Any = wait(list(busy))[0]
            item = busy.pop(ready)
            try:
                result = ready.recv()
            except (EOFError, OSError):
                processes[ready].join()
                result = Failed(f"its worker process was killed (exit status {processes[ready].exitcode})")
            else:
                if waiting:
                    hand_out(ready)
            yield item, result
    finally:
        for pipe, process in processes.items():
            process.kill()
            process.join()
            pipe.close()
