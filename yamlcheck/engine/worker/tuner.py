"""Makes solutions from the permutations of a tuning config, as the tuner does."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from functools import partial
from typing import Any

from .checkout import Checkout
from .observer import Observer
from .toolchain import Toolchain


class Tuner:
    def __init__(self, checkout: Checkout, toolchain: Toolchain, observer: Observer) -> None:
        self._checkout = checkout
        self._toolchain = toolchain
        self._observer = observer
        self._defaults = checkout.find("defaultSolution") or {}
        self._problem = checkout.bound(checkout.problem_class)
        self._construct = checkout.bound(checkout.solution_class, printSolutionRejectionReason=False)
        # A default TileProcessingStrategy must yield to a candidate's StreamK, or the two are said to conflict.
        self._merge = checkout.find("normalize_execution_policy_with_defaults") or (lambda own, rest: {**rest, **own})
        # The old layout does both of these within Solution.
        self._expand = checkout.find("matrixInstructionToMIParameters")
        self._validate = checkout.find("validateMIParameters")

    def tune(self, problem_type: Any, target: str, candidates: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        self._toolchain.aim_at(target, installed=True)
        self._isa = self._toolchain.isa
        for candidate in candidates:
            self._name = ""
            attempt = self._observer.watch(partial(self._make, problem_type, candidate))
            yield {**attempt.verdict({}, as_tuner=True), "name": self._name}

    def _make(self, problem_type: Any, candidate: dict[str, Any]) -> None:
        problem = self._problem(copy.deepcopy(problem_type))
        config = {"ProblemType": getattr(problem, "state", problem), "ISA": self._isa}
        config.update(copy.deepcopy(self._merge(candidate, self._defaults)))
        if self._expand and not self._prepare_instruction(config):
            return
        solution = self._construct(config)
        if solution["Valid"]:
            self._name = str(solution)

    def _prepare_instruction(self, config: dict[str, Any]) -> bool:
        infos, instruction = self._toolchain.infos, config["MatrixInstruction"]
        if config["WavefrontSize"] == -1:
            config["WavefrontSize"] = 32 if infos[self._isa].archCaps["HasWave32"] else 64
        if len(instruction) == 9:
            shape = config["WavefrontSize"], config["ProblemType"], config["WorkGroup"]
            expand = self._checkout.bound(self._expand, given=6, sourceSwap=config.get("SourceSwap", False))
            config.update(expand(instruction, self._isa, *shape, infos))
        elif not instruction:
            config["EnableMatrixInstruction"] = False
        return bool(self._validate(config, infos)) if self._validate else True
