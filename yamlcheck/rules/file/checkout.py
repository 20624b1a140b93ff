"""What follows from the checkout around a file."""

from ...findings import WARNING
from ..registry import declare

declare(
    "derivation-changed",
    WARNING,
    """The checkout's derivation was edited since the git revision that the run compares with.

    By default yamlcheck derives solutions with its own code, and does not run the checkout's. So a reject that was
    added to the checkout can break the build on files that yamlcheck passes. Edits to comments, layout, messages and
    the names of local variables do not count. `--engine checkout` runs the edited code, and then there is no warning.
    """,
)
