"""The command line: it parses flags and calls the layers below."""

import contextlib
import gc
import io
import sys
from collections.abc import Sequence

from ..findings import UsageError
from ..report.inert import inert


def run(arguments: Sequence[str]) -> int:
    """The exit code of a command line."""
    from .app import dispatch  # late, so that `main` has put off collecting garbage

    try:
        return dispatch(list(arguments))
    except UsageError as error:
        return _fail(str(error), 2)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        return _fail(f"{error.strerror or error}", 3)
    except Exception as error:
        return _fail(f"internal fault, please report it: {type(error).__name__}: {error}", 3)


def _fail(message: str, code: int) -> int:
    with contextlib.suppress(OSError):
        print(inert(f"yamlcheck: {message}"), file=sys.stderr)
    return code


def main() -> None:
    # A caller who wants only the exit code may have closed either.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets the same bytes whatever the locale; a terminal gets what it can show.
            encoding, newline = (stream.encoding, None) if stream.isatty() else ("utf-8", "\n")
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline=newline)
    gc.set_threshold(50_000, 20, 100)  # results pile up and have no cycles, so frequent collection only costs time
    code = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:
        # What is left in the buffer would fail again, and noisily, as Python exits.
        with contextlib.suppress(OSError):
            sys.stdout.close()
    gc.freeze()  # or Python would spend a tenth of a short run on collecting as it exits
    sys.exit(code)
