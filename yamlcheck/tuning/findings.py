"""What only deriving shows of a config: groups without a survivor, wasted values, and sizes that nothing takes."""

import math
from collections.abc import Callable, Sequence
from itertools import chain, islice

from ..analysis.judge import CRASH, deriver_for
from ..findings import ERROR, NOTE, counted, shown
from ..lookup.predicates import Predicates
from .config import SizeGroup
from .funnel import Funnel, Reject, cause, setting, spelt
from .plan import MOST_CANDIDATES, Piece, Plan
from .reading import Reading

MOST_DERIVATIONS = 50_000  # that a check makes for one config and GPU; more are left to a sweep
_SAMPLE = 1_000
_SPREAD = 1_000_003  # a prime, whose multiples visit every point of a block in no plain order
_MOST_SIZES = 100_000  # that are tried for one config
_MOST_REJECTS = 3


def refuse_absurd(plan: Plan, most_derivations: float = math.inf) -> bool:
    """Reports a config whose candidates no tuner could list, or that is too much work for a sweep."""
    if sum(counts := plan.candidates) > MOST_CANDIDATES:
        message = f"the config passes the limit of {MOST_CANDIDATES:,} candidates"
        help = "shorten its lists, or tie values in Groups"
    elif sum(counts := plan.derivations) > most_derivations:
        message = f"the config has {sum(plan.candidates):,} candidates, which take {sum(counts):,} derivations"
        message, help = f"{message}; the limit of a sweep is {most_derivations:,}", "split it, or shorten its lists"
    else:
        return False
    plan.config.reading.report("limit-exceeded", plan.config.groups[counts.index(max(counts))].node, message, help)
    return True


def report_empty_groups(plan: Plan) -> None:
    """These need no GPU."""
    for group, candidates in zip(plan.config.groups, plan.candidates, strict=True):
        if group.is_sound and not candidates and group.kernels is not None:
            cause = "one of its Groups has no entry" if group.forks else "its ForkParameters are empty"
            message = f"the size group has no candidate, since {cause}; that stops the tuner"
            _reporter(plan.config.reading, group, "")("config-no-survivor", message)


def _reporter(reading: Reading, group: SizeGroup, gpu: str) -> Callable[..., None]:
    """For findings about a whole size group."""
    subject = f"{group.problem}.{group.group} {gpu}".rstrip()
    return lambda rule, *words, **more: reading.report(rule, group.node, *words, subject=subject, **more)


def report_survivors(plan: Plan) -> None:
    reading, budget = plan.config.reading, MOST_DERIVATIONS
    for at, group in enumerate(plan.config.groups):
        if not group.is_sound or not plan.candidates[at]:
            continue
        if plan.derivations[at] > budget:
            _report_sample(plan, at)
            continue
        budget -= plan.derivations[at]
        funnel = plan.funnel(at, plan.derive)
        report_failures(reading, funnel)
        if plan.is_exact and not funnel.has_no_kernel:
            _report_waste(reading, funnel)
            _report_unserved_sizes(reading, funnel, _MOST_SIZES // len(plan.spaces))


def report_failures(reading: Reading, funnel: Funnel) -> None:
    """What stops the tuner, or may."""
    reading.excuses += funnel.verdicts.excuses
    report, gpu = _reporter(reading, funnel.group, funnel.gpu), funnel.gpu
    # Today's tuner drops a candidate on which its code fails, but an old one stops.
    for reject in funnel.rejects if reading.tuner.is_old else ():
        if reject.loss.reason.startswith(CRASH):
            message = f"{counted(reject.candidates, 'candidate')} would stop the tuner on {gpu}: {reject.loss.message}"
            report("config-value", message, notes=_circumstances(reject))
    if not (funnel.group.is_sound and funnel.candidates):
        return
    if funnel.has_no_kernel:
        rejects = [*filter(None, [funnel.overflow]), *funnel.rejects][:_MOST_REJECTS]
        notes = tuple(f"{each.candidates:,} fail with {each.loss.reason}: {each.loss.message}" for each in rejects)
        message = f"no candidate of the size group survives on {gpu}, which stops the tuner"
        report("config-no-survivor", message, rejects[0].loss.help, notes=notes)
    elif funnel.unconfirmed:
        loss = next(loss for loss in funnel.verdicts.losses.values() if loss.is_unconfirmed)
        message = f"{counted(funnel.unconfirmed, 'candidate')} not derived for {gpu}: {loss.message}"
        report("unconfirmed", message, loss.help)


def _circumstances(reject: Reject) -> tuple[str, ...]:
    text = cause(reject, reject.combinations[0])
    return (f"that happens with {text}",) if text else ()


def _report_sample(plan: Plan, at: int) -> None:
    group, tried = plan.config.groups[at], _SAMPLE // len(plan.spaces) + 1
    pieces = (
        Piece(at, number, range(point * _SPREAD % block.size, point * _SPREAD % block.size + 1))
        for point in range(tried)
        for number, block in enumerate(plan.spaces[at].blocks)
    )
    survives = any(plan.derive(piece).names[0] for piece in islice(pieces, tried))
    found = "some survive" if survives else "none of a sample survives"
    message = f"{counted(plan.candidates[at], 'candidate')} are too many to derive in a check; {found} on {plan.gpu}"
    report = _reporter(plan.config.reading, group, plan.gpu)
    report("unconfirmed", message, "run yamlcheck sweep", severity=NOTE if survives else ERROR)


def _report_waste(reading: Reading, funnel: Funnel) -> None:
    rejects, gpu = {reject.loss.reason: reject for reject in funnel.rejects}, funnel.gpu
    reported = {defect.at for defect in reading.defects if defect.rule in ("config-repeated", "config-value")}
    for key, choice, reasons in funnel.waste:
        node, value = choice.nodes[-1], setting(key, [choice])
        subject = f"{spelt(key, choice)} {gpu}"
        if node.spot in reported or (key in funnel.group.parameters.named_by_entries() and not reasons):
            continue
        if reasons:
            first = rejects[reasons[0]]
            notes = tuple(f"{reason}: {rejects[reason].loss.message}" for reason in reasons[:_MOST_REJECTS])
            notes += _circumstances(first) if first.constants else ()
            message = f"no candidate with {value} survives on {gpu}"
            reading.report("config-dead-value", node, message, first.loss.help, notes=notes, key=key, subject=subject)
        else:
            message = f"on {gpu}, {value} gives no solution that the other values do not give"
            reading.report("config-idle-value", node, message, "remove it", key=key, subject=subject)
    if funnel.distinct < funnel.accepted:
        fewer = counted(funnel.distinct, "solution")
        message = f"on {gpu}, {funnel.accepted:,} accepted candidates collapse into {fewer}"
        _reporter(reading, funnel.group, gpu)("config-idle-value", message, "yamlcheck sweep shows more", severity=NOTE)


def _report_unserved_sizes(reading: Reading, funnel: Funnel, budget: int) -> None:
    problem = deriver_for(funnel.group.problem_type, funnel.gpu, reading.revision).problem
    states = sorted(funnel.verdicts.size_limits.items(), key=lambda item: item[0][0])
    if problem is None or funnel.unconfirmed or funnel.group.kernels is None or not states:
        return
    try:
        tests = [Predicates(state, problem, reading.revision) for _, state in states]
    except (KeyError, TypeError):  # the state of another derivation, or a value of the wrong kind
        return
    batched = bool(problem.values["Batched"])
    for sizes in funnel.group.sizes[:budget]:
        looked_at = [size[:4] if batched else (*size[:2], 1, size[2]) for size in islice(sizes.first_ones(), budget)]
        budget -= len(looked_at)
        unserved = [(size, reason) for size in looked_at if (reason := _refusal(tests, size))]
        if unserved:
            (size, reason), others = unserved[0], len(unserved) - 1
            more = f", nor {counted(others, 'other size')} of this Range" if others else ""
            message = f"no survivor on {funnel.gpu} accepts the size {shown(size)}{more}"
            help = "change the size, or add candidates that accept it"
            reading.report("config-unserved-size", sizes.node, message, help, key="ProblemSizes", notes=(reason,))


def _refusal(tests: Sequence[Predicates], size: tuple[int, ...]) -> str:
    """Why the first solution refuses the size, if all do."""
    refusals = (next(chain(test.of_multiples(size), test.of_small_sizes(size)), None) for test in tests)
    first = next(refusals)
    return first.reason if first and all(refusals) else ""
