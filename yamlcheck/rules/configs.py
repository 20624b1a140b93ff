"""The rules for tuning configs. Their findings come from `yamlcheck.tuning`."""

from ..findings import ERROR, WARNING
from .registry import declare

declare(
    "config-structure",
    ERROR,
    """A part of a tuning config has the wrong form, or a part that the tuner needs is missing.

    The tuner stops, mostly with a traceback that names no line. The commonest case is a bare value where a
    list of values belongs.

    Bad:  DepthU: 64
    Good: DepthU: [32, 64]
    """,
)
declare(
    "config-retired",
    ERROR,
    """A size group has a section that the tuner no longer supports.

    InitialSolutionParameters, BenchmarkForkParameters, JoinParameters and BenchmarkJoinParameters stop the tuner
    unless they have no value.

    Bad:  JoinParameters: [MacroTile] ⏎ ForkParameters:
    Good: ForkParameters:
    """,
)
declare(
    "config-unknown-key",
    ERROR,
    """A tuning config names a parameter, or a global parameter, that the tuner does not have.

    The tuner stops at the first one, which may be in a size group that it reaches only hours into the run.

    Bad:  DepthV: [32, 64]
    Good: DepthU: [32, 64]
    """,
)
declare(
    "config-value",
    ERROR,
    """A tuning config has a value that the tuner does not allow.

    The tuner stops. It is a warning where the tuner carries on without the value, as it does for a
    MatrixInstruction that is not nine numbers while others are.

    Bad:  DepthU: [32, 2048]
    Good: DepthU: [32, 64]
    """,
)
declare(
    "config-size",
    ERROR,
    """A problem size of a tuning config is malformed, or a Range never ends.

    The tuner stops, or loops until it is killed. Sizes are [M, N, batch, K], or [M, N, K] without `Batched: true`.

    Bad:  Exact: [512, 512, 256]
    Good: Exact: [512, 512, 1, 256]
    """,
)
declare(
    "config-custom-kernel",
    ERROR,
    """A tuning config names a hand-written kernel that the tuner cannot use.

    The tuner stops if the kernel does not exist, if its `custom.config` is not valid, or if it was written for
    another ProblemType than the size group's.

    Bad:  CustomKernels: [Custom_Missing] ⏎ ForkParameters:
    Good: ForkParameters:
    """,
)
declare(
    "config-no-survivor",
    ERROR,
    """No candidate of a size group passes the derivation.

    The tuner stops, and by default does not say why. Candidates are derived only for a GPU that `--architecture` names.

    Bad:  GlobalSplitU: [0]
    Good: GlobalSplitU: [1]
    """,
)
declare(
    "config-ignored",
    WARNING,
    """The tuner ignores a key of a tuning config.

    It does not look for misspelt sections or ProblemType keys, nor for a second ProblemSizes. The run succeeds,
    and tunes something else than was meant.

    Bad:  TranposeB: false
    Good: TransposeB: false
    """,
)
declare(
    "config-repeated",
    WARNING,
    """A tuning config gives a key, a list or a value twice.

    The tuner keeps only the last list for a parameter, and does not join them. A repeated value makes it derive
    the same candidates again.

    Bad:  DepthU: [32] ⏎ - DepthU: [64]
    Good: DepthU: [32, 64]
    """,
)
declare(
    "config-empty",
    WARNING,
    """A list of a tuning config is empty.

    A parameter with an empty list is not tuned. An empty group of Groups leaves no candidate at all.

    Bad:  DepthU: []
    Good: DepthU: [32, 64]
    """,
)
declare(
    "config-overridden",
    WARNING,
    """A list of a tuning config is always overwritten.

    An entry of a group wins over a list. A MatrixInstruction of nine numbers replaces ThreadTile, and the first two
    numbers of WorkGroup.

    Bad:  DepthU: [32, 64] ⏎ - ThreadTile: [[4, 4]]
    Good: DepthU: [32, 64]
    """,
)
declare(
    "config-odd-size",
    WARNING,
    """The tuner reads a problem size otherwise than it seems to be meant.

    A bare number in a Range is not a size: it copies the dimension at that position. A missing dimension copies M, and
    a leading dimension that is too small is raised.

    Bad:  Range: [[64], [64], 1, [64]]
    Good: Exact: [512, 512, 1, 256]
    """,
)
declare(
    "config-dead-value",
    WARNING,
    """Every candidate with some value of a tuning config is rejected.

    The tuner drops them without a word, so the value is never measured. Candidates are derived only for a GPU that
    `--architecture` names.

    Bad:  GlobalSplitU: [0, 1]
    Good: GlobalSplitU: [1]
    """,
)
declare(
    "config-idle-value",
    WARNING,
    """A value of a tuning config gives only solutions that other values give too.

    The derivation overrides it, and the tuner drops the duplicates, so the value is not measured as written. Where
    only some candidates collapse, this is a note.

    Bad:  GlobalSplitU: [1] ⏎ - StaggerU: [0] ⏎ - StaggerUStride: [128, 256]
    Good: GlobalSplitU: [1]
    """,
)
declare(
    "config-unserved-size",
    WARNING,
    """No surviving solution of a size group accepts one of its sizes.

    The benchmark skips every kernel for that size, so the logic file gets no row for it.

    Bad:  Exact: [1, 512, 1, 256]
    Good: Exact: [512, 512, 1, 256]
    """,
)
