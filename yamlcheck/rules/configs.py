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

    Usually the tuner stops at the value. If the tuner only skips it, the finding is a warning. It skips, for example,
    a MatrixInstruction of four numbers in a list whose other instructions have nine.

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
    """No candidate of a size group gives a kernel.

    A size group is one block of ForkParameters with its problem sizes, and a candidate is one combination of its
    values. If all of them are rejected or run out of registers, the tuner stops, and by default does not say why.
    The rule runs only if you name the GPU with `--architecture`.

    Bad:  GlobalSplitU: [0]
    Good: GlobalSplitU: [1]
    """,
)
declare(
    "config-ignored",
    WARNING,
    """The tuner ignores a key of a tuning config.

    The tuner skips a misspelt section, a misspelt ProblemType key and a second ProblemSizes without a message. The
    run succeeds, but it does not tune what you meant.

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

    Bad:  - DepthU: [32] ⏎ - DepthU: [64]
    Good: - DepthU: [32, 64]
    """,
)
declare(
    "config-empty",
    WARNING,
    """A list of a tuning config is empty.

    A parameter with an empty list is not tuned. An empty list under `Groups` leaves nothing to tune at all.

    Bad:  DepthU: []
    Good: DepthU: [32, 64]
    """,
)
declare(
    "config-overridden",
    WARNING,
    """A list of values in a tuning config has no effect, because another setting replaces it.

    If the entries under `Groups` set a parameter, the parameter's own list is not used. Likewise, a MatrixInstruction
    of nine numbers replaces ThreadTile and the first two numbers of WorkGroup.

    Bad:  - DepthU: [32, 64] ⏎ - ThreadTile: [[4, 4]]
    Good: - DepthU: [32, 64]
    """,
)
declare(
    "config-odd-size",
    WARNING,
    """A problem size of a tuning config does not mean what it seems to mean.

    In a Range, `[1]` is the size 1, but a bare `1` means "the same as dimension 1", which is N. A dimension that is
    left out becomes a copy of M. The tuner also raises a leading dimension that is too small.

    Bad:  Range: [[64], [64], 1, [64]]
    Good: Exact: [512, 512, 1, 256]
    """,
)
declare(
    "config-dead-value",
    WARNING,
    """A value in a tuning config is never measured, because every candidate that has it is rejected.

    A candidate is one combination of the config's values. The tuner drops rejected candidates without a message. The
    rule runs only if you name the GPU with `--architecture`.

    Bad:  GlobalSplitU: [0, 1]
    Good: GlobalSplitU: [1]
    """,
)
declare(
    "config-idle-value",
    WARNING,
    """A value of a tuning config gives only solutions that other values give too.

    For example, StaggerUStride makes no difference when StaggerU is 0. The derivation replaces such a value, and the
    tuner drops the solutions that come out the same. If that happens to only some of the candidates with the value,
    the finding is a note.

    Bad:  - GlobalSplitU: [1] ⏎ - StaggerU: [0] ⏎ - StaggerUStride: [128, 256]
    Good: - GlobalSplitU: [1]
    """,
)
declare(
    "config-unserved-size",
    WARNING,
    """A tuning config has a problem size that none of its valid solutions accepts.

    The benchmark skips every kernel for that size, so the logic file gets no row for it.

    Bad:  Exact: [1, 512, 1, 256]
    Good: Exact: [512, 512, 1, 256]
    """,
)
