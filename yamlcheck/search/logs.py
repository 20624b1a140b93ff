"""The calls in a program's log, among its other output and behind whatever a launcher or `uniq -c` put first."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ..findings import UsageError, counted
from ..lookup.hardware import Device
from .bench import COMMAND_END, PROGRAM, parse_bench
from .calls import Call

MOST_NAMED = 5
_COLOUR = re.compile(r"(?:\x1b|\\u001b)[\[(][0-9;?]*[A-Za-z]")
_START = re.compile(rf"{PROGRAM}(?:\.exe)?(?=\s+-)")
# Up to the last flag and its value. What follows is another writer's.
_ARGUMENTS = re.compile(r""".*\s--?[A-Za-z]\w*(?:(?:=|\s+)["']?[-+.\w]+)?""")
# A number that stands alone before a command, and is neither a time in seconds nor the date before a time.
_LEADING_NUMBER = re.compile(r" *[0-9]{1,9}(?= )(?! [0-9]+:[0-9]{2}:)|  +[0-9]{1,9}(?= )")
_COUNT_WIDTHS = (7, 4)  # to which GNU's uniq and BSD's pad their counts


class _Command(NamedTuple):
    line: int
    number: str  # that leads the line, with its padding
    arguments: str


def logged_calls(path: str, device: Device, tell: Callable[[str], None]) -> list[tuple[Call, int]]:
    """Each call in order, and how often it was made. `tell` hears of the lines that cannot be read."""
    try:
        with open(0 if path == "-" else path, encoding="utf-8-sig", errors="replace", closefd=path != "-") as log:
            commands = list(_commands(log, path))
    except OSError as error:
        raise UsageError(f"--bench-log: cannot read {path}: {error.strerror}") from None
    distinct = {command.arguments for command in commands}
    # hipBLASLt starts each line with --api_method, and this is the last of its flags that bears on the kernel.
    is_recent = any("--api_method" in each and "--activation_type" in each for each in distinct)
    read = {each: _call(each, "--activation_type" if is_recent else "--compute_type", device) for each in distinct}
    has_counts = _has_counts(commands, path)
    calls, faults = [], {}
    for line, number, arguments in commands:
        if isinstance(call := read[arguments], Call):
            calls.append((call, int(number) if has_counts and number else 1))
        else:
            faults[line] = f"{path}:{line}: {call}"
    for fault in list(faults.values())[:MOST_NAMED]:
        tell(fault)
    if faults:
        tell(f"left out the calls that cannot be read, on {counted(len(faults), 'line')} of {path}")
    if not calls:
        raise UsageError(f"{path} holds no {PROGRAM} command; hipBLASLt logs them under HIPBLASLT_LOG_MASK=32")
    return calls


def _commands(lines: Iterable[str], path: str) -> Iterator[_Command]:
    numbered = enumerate(lines, 1)
    for at, line in numbered:
        if at == 1 and line.count("\0") * 3 > len(line):
            raise UsageError(f"--bench-log: {path} is UTF-16 or binary; save it as UTF-8")
        while PROGRAM in line and line.rstrip().endswith("\\"):  # as in a script
            line = line.rstrip()[:-1] + next(numbered, (0, ""))[1]
        before, *commands = _START.split(_COLOUR.sub("", line))
        if "--solution_index" in before:  # the end of a command
            yield _Command(at, "", "")
        number = _LEADING_NUMBER.match(before)
        for command in commands:
            arguments = _ARGUMENTS.match(COMMAND_END.split(command, maxsplit=1)[0])
            yield _Command(at, number[0] if number else "", sys.intern(arguments[0] if arguments else ""))


def _call(arguments: str, last_flag: str, device: Device) -> Call | str:
    """Or why there is none."""
    if not arguments or (arguments.split()[0] == "--api_method" and last_flag not in arguments):
        return "the command is cut off"
    try:
        return parse_bench(arguments, device)
    except UsageError as error:
        return str(error)


def _has_counts(commands: list[_Command], path: str) -> bool:
    """Whether the leading numbers are those of `uniq -c`. Raises UsageError if they may or may not be."""
    numbered = [command for command in commands if command.number]
    if not numbered or any(int(command.number) == 0 for command in numbered):
        return False
    # uniq would have made one line of two such.
    repeats = any(one[1:] == other[1:] and one.line + 1 == other.line for one, other in pairwise(numbered))
    numbers = {command.number for command in numbered}
    padded = {len(number) for number in numbers if number[0] == " "}
    is_column = any(padded == {width} and min(map(len, numbers)) == width for width in _COUNT_WIDTHS)
    if is_column or repeats:
        return is_column and not (repeats and len(numbers) == 1)
    line, number, _ = numbered[0]
    help = "remove such numbers, or pad counts to seven columns as `uniq -c` does"
    raise UsageError(f"{path}:{line}: {int(number)} may be a count of calls, or a time, a rank or a process id; {help}")
