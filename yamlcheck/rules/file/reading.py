"""Files that a build cannot read, or does not, and what else the runner reports."""

from collections.abc import Iterator

from ...analysis.checked_file import CheckedFile
from ...findings import ERROR, WARNING, Defect, Spot
from ..registry import declare, rule

declare(
    "unreadable-file",
    ERROR,
    """The file cannot be opened, or is not UTF-8 text.

    It may be a broken link, a pipe, a binary file, a file saved as UTF-16, or a Git LFS pointer whose content was
    never fetched. A build fails on each of these.

    Bad:  version https://git-lfs.github.com/spec/v1
    Good: MinimumRequiredVersion: 5.0.0
    """,
)
declare(
    "syntax-error",
    ERROR,
    """The file is not valid YAML.

    A build stops at it. Nothing else in the file is checked until it parses.

    Bad:  WorkGroup: [32, 8, 1
    Good: WorkGroup: [32, 8, 1]
    """,
)
declare(
    "merge-marker",
    ERROR,
    """A merge conflict was left in the file.

    A build cannot parse the file, and upstream's hooks do not look for markers.

    Bad:  DepthU: 64 ⏎ ======= ⏎ DepthU: 32
    Good: DepthU: 64
    """,
)
declare(
    "unsupported-yaml",
    ERROR,
    """The file uses a YAML feature that a build cannot read.

    create-library has a YAML reader of its own. That reader fails or hangs if it meets an alias such as `*waves`, a
    second document, or a key that is null. Upstream's gate uses another reader, so a file with an alias passes
    there.

    Bad:  MIWaveGroup: *waves
    Good: MIWaveGroup: [2, 2]
    """,
)
declare(
    "limit-exceeded",
    ERROR,
    """The file is too large or too deeply nested for yamlcheck to read.

    yamlcheck limits the size of a file, the depth of nesting, the length of a value, the expansion of aliases and
    the size of an integer. No real logic file comes near these limits, so the file is probably damaged.

    Bad:  DepthU: 10000000000000000000000000000000000000000
    Good: DepthU: 64
    """,
)
declare(
    "broken-skeleton",
    ERROR,
    """A section of the file is missing, or is of the wrong kind.

    A build needs a header, a ProblemType, a list of solutions and a library type. An empty file and a file that was
    cut off both get this error. So does the logic of classic Tensile, as rocBLAS uses it, which yamlcheck does not
    support.

    Bad:  LibraryType: null
    Good: LibraryType: Equality
    """,
)
declare(
    "shifted-list",
    ERROR,
    """In a file that is one list, the library type is not the twelfth item.

    A build knows the items of such a file only by their position. With one `- null` too many or too few, every
    later item gets another meaning, and the library fails to build or to load.

    Bad:  - null ⏎ - DeviceEfficiency
    Good: - DeviceEfficiency
    """,
)
declare(
    "internal-error",
    ERROR,
    """yamlcheck failed on this file, so the file is unchecked.

    The exit code is 3, and the finding cannot be ignored or waived. The other files are checked as usual.
    Under `--engine checkout`, this is also what a file gets if the checkout's code hangs or exits on it.
    """,
)
declare(
    "stale-waiver",
    WARNING,
    """An entry of a baseline or of `known_bugs.yaml` is no longer needed.

    The finding that it accepted has been mended, or its file or solution is gone. If you leave the entry in place,
    it will hide the same mistake when that comes back. `--strict-known-bugs` turns this warning into an error.

    Bad:  solution_index: 0
    Good: solution_index: 1
    """,
)


@rule("skipped-by-build", ERROR)
def skipped_by_build(file: CheckedFile) -> Iterator[Defect]:
    """The file's name does not end in `.yaml`.

    create-library and upstream's gate read only files with that ending, so the kernels of this file are in no
    library. Outside a library's folders, this is a warning.

    Bad:  gemm.yml
    Good: gemm.yaml
    """
    if not file.name.endswith(".yaml"):
        message = "a build skips this file: it reads only names that end in .yaml"
        yield Defect(message, Spot(line=1), "rename the file", severity=ERROR if file.place.gpu_folder else WARNING)
