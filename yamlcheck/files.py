"""Reading and writing files without hanging on them or leaving half of one."""

import contextlib
import errno
import io
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from typing import BinaryIO

from platformdirs import user_cache_dir

from .findings import UsageError

MAX_FILE_BYTES = 256 * 2**20

_stand_ins: dict[str, bytes] = {}


@contextlib.contextmanager
def standing_in(path: str, content: bytes) -> Iterator[None]:
    """Within the block, whatever reads `path` gets `content`. The file need not exist."""
    if len(content) > MAX_FILE_BYTES:
        raise UsageError(f"the text for {path} passes the limit of {MAX_FILE_BYTES:,} bytes")
    _stand_ins[os.path.abspath(path)] = content
    try:
        yield
    finally:
        _stand_ins.clear()


def has_stand_in(path: str) -> bool:
    return bool(_stand_ins) and os.path.abspath(path) in _stand_ins


@contextlib.contextmanager
def open_regular(path: str, *, any_size: bool = False) -> Iterator[BinaryIO]:
    """Open a file for reading. Raises OSError for a pipe or a device, which might block, and for a huge file."""
    if "\0" in path:
        raise OSError(errno.EINVAL, "its name holds a NUL")
    if has_stand_in(path):
        yield io.BytesIO(_stand_ins[os.path.abspath(path)])
        return
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        kind = "a named pipe (FIFO)" if stat.S_ISFIFO(status.st_mode) else "a folder, socket or device"
        raise OSError(errno.EINVAL, f"it is {kind}, not a regular file")
    if status.st_size > MAX_FILE_BYTES and not any_size:
        raise OSError(errno.EFBIG, f"its size, {status.st_size:,} bytes, passes the limit of {MAX_FILE_BYTES:,}")
    with open(path, "rb") as file:
        yield file


def cache_folder() -> str:
    return os.environ.get("YAMLCHECK_CACHE_DIR") or user_cache_dir("yamlcheck", appauthor=False)


def read_bytes(path: str) -> bytes:
    with open_regular(path) as file:
        return file.read()


def read_or_empty(path: str) -> bytes:
    """For a caller that need not say why a file cannot be read, since checking it does."""
    with contextlib.suppress(OSError):
        return read_bytes(path)
    return b""


@contextlib.contextmanager
def replacing(path: str, *, durable: bool = True, before: Callable[[], None] | None = None) -> Iterator[BinaryIO]:
    """Write a file that takes the place, owner and mode of `path` only if the block and then `before` end well."""
    target = os.path.realpath(path)
    scratch = os.path.join(os.path.dirname(target), f".yamlcheck-{os.urandom(6).hex()}.tmp")
    try:
        with open(scratch, "xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            _inherit(target, scratch)
        if before:
            before()
        os.replace(scratch, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(scratch)
        raise


def _inherit(old: str, new: str) -> None:
    status = os.stat(old)
    for user, group in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
        with contextlib.suppress(OSError):  # only root may give a file away
            os.chown(new, user, group)
    shutil.copystat(old, new)  # the mode, and access lists
    os.utime(new)


def rewrite(path: str, original: bytes, edited: bytes) -> None:
    """Change a user's file in one step. Raises OSError, and leaves it alone, if more than its text would change."""
    status = os.stat(path)
    if status.st_nlink > 1:
        raise OSError(errno.EMLINK, f"it is one of {status.st_nlink} hard links, which a new file would separate")

    def check_unchanged() -> None:
        if read_bytes(path) != original:
            raise OSError(errno.EBUSY, "it changed while yamlcheck was working on it")
        if os.stat(file.name).st_uid != status.st_uid:
            raise OSError(errno.EPERM, "it belongs to another user, and would become yours")

    with replacing(path, before=check_unchanged) as file:
        file.write(edited)


def is_stream(path: str) -> bool:
    return path.startswith(("/dev/std", "/dev/fd/")) or (os.path.exists(path) and not os.path.isfile(path))


@contextlib.contextmanager
def writing_output(path: str) -> Iterator[BinaryIO]:
    """A file that the user asked for. A device or a pipe, such as /dev/stdout, is written to and not replaced."""
    try:
        with open(path, "ab") if is_stream(path) else replacing(path) as file:
            yield file
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
