"""Whether the sizes that an Equality file does not list have anywhere to go."""

from collections.abc import Hashable, Iterator, Sequence

from ...analysis.member import UNREADABLE, Member
from ...findings import WARNING, Defect, Spot
from ...lookup.hardware import device_of, hardware_of
from ...lookup.problems import DEFAULT_METRIC, Gemm, differences
from ...results import FileFacts
from ..registry import ANY, Grouping, rule


def _family(member: Member) -> str | None:
    return member.folder and (member.family if member.place.hardware_folders else member.folder)


def _gpu(member: Member) -> Hashable:
    return ANY if member.header is UNREADABLE else member.header and member.header.architecture


def _service(member: Member) -> object:
    facts = member.facts
    return facts._replace(uids=(), problem=()) if facts else (member.outline, member.header)


@rule("no-fallback", WARNING, Grouping(_family, (_gpu,), on_disk=True, reads=_service))
def no_fallback(members: Sequence[Member]) -> Iterator[tuple[str, Defect]]:
    """An Equality file has no fallback for the sizes that it does not list.

    Equality answers only the sizes that it lists. Other sizes fall back on a GridBased or Prediction file. This GPU has
    such files, but none for these data types, transposes and features. So any other size gets no tuned kernel, and
    often none at all. The rule runs only when a folder is checked.

    Bad:  TransposeB: true
    Good: TransposeB: false
    """
    outlines = [member.outline for member in members if member.outline]
    if len(outlines) < len(members):
        return  # the file that cannot be read may be the fallback
    general = [(facts, Gemm._make(facts.gemm)) for facts in outlines if facts.gemm and facts.library_type != "Equality"]
    if all(facts.library_type in ("Range", "FreeSize") for facts, _ in general):
        return  # a tuning run's output, or a GPU whose library is still to come
    for member, facts in zip(members, outlines, strict=True):
        if facts.library_type != "Equality" or not facts.joins:
            continue
        asked = Gemm._make(facts.gemm).as_call()
        is_served = any(_is_reached(other, facts) for other, gemm in general if not any(differences(gemm, asked)))
        if not is_served and member.facts and member.facts.joins:  # an outline cannot tell if there are rows
            message = (
                f"only the listed sizes are served: no other {facts.header.architecture} file takes this ProblemType"
            )
            help = "add a GridBased or Prediction file for it"
            yield member.path, Defect(message, Spot(("LibraryType",)), help, "LibraryType")


def _is_reached(other: FileFacts, exact: FileFacts) -> bool:
    """Whether a device that reaches the Equality file goes on to the other."""
    own = hardware_of(exact.header)
    devices = [device_of(own.architecture, own.cu_count, chip) for chip in own.chip_ids or (None,)]
    theirs = hardware_of(other.header)._replace(architecture=own.architecture)  # an overlay counts with its GPU
    return other.metric in (DEFAULT_METRIC, exact.metric) and all(map(theirs.fits, devices))
