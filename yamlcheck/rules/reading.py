"""Files that a build cannot read, or does not, and what else the runner reports."""

from collections.abc import Iterator

from ..findings import ERROR, WARNING, Defect, Spot
from .checked_file import CheckedFile
from .registry import declare, rule

declare(
    "unreadable-file",
    ERROR,
    """The file cannot be opened, or is not UTF-8 text.

    Broken links, pipes, binary files, UTF-16 and Git LFS pointers end up here. A build fails on each.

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
    """The file uses YAML that create-library's reader does not support.

    That reader works on parser events. It fails or hangs on an alias, a second document and a null key,
    although upstream's gate reads aliases without complaint.

    Bad:  MIWaveGroup: *waves
    Good: MIWaveGroup: [2, 2]
    """,
)
declare(
    "limit-exceeded",
    ERROR,
    """The file passes a limit that no real logic file comes near.

    The limits are on file size, nesting, scalar length, alias expansion and the size of an integer.

    Bad:  DepthU: 10000000000000000000000000000000000000000
    Good: DepthU: 64
    """,
)
declare(
    "broken-skeleton",
    ERROR,
    """A section is missing or of the wrong kind.

    A build needs a header, a ProblemType mapping, a list of solution mappings and a library type.
    Empty and cut-off files end up here. `yamlcheck schema logic` prints the outline.

    Bad:  LibraryType: null
    Good: LibraryType: Equality
    """,
)
declare(
    "shifted-list",
    ERROR,
    """In the list layout, the library type is not the twelfth item.

    Items are known by position alone, so one `- null` too many or too few gives each later item
    another meaning, and the library does not build or does not load.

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
    """An entry of a baseline or of `known_bugs.yaml` waives nothing.

    The finding is gone, or the file or solution is. Left in place, the entry would hide the same mistake
    if it came back. `--strict-known-bugs` makes it an error.

    Bad:  solution_index: 0
    Good: solution_index: 1
    """,
)


@rule("skipped-by-build", WARNING)
def skipped_by_build(file: CheckedFile) -> Iterator[Defect]:
    """The file's name does not end in `.yaml`.

    create-library and upstream's gate look for that ending only, so these kernels are in no library.

    Bad:  gemm.yml
    Good: gemm.yaml
    """
    if not file.name.endswith(".yaml"):
        yield Defect("a build skips this file: it reads only names that end in .yaml", Spot(line=1), "rename the file")
