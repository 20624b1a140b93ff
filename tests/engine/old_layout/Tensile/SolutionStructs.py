from .Common import globalParameters


def reject(state, *why):
    if not state.get("NoReject"):
        state["Valid"] = False


class ProblemType(dict):
    def __init__(self, config):
        super().__init__(config)


class Solution:
    def __init__(self, config):
        self._state = state = {**config, "Valid": True}
        if not globalParameters["AsmCaps"][state["ISA"]]["HasMFMA"]:
            reject(state, "there are no matrix instructions")
        if state["DepthU"] == 32:
            reject(state, "too shallow:", state["DepthU"])

    def __getitem__(self, key):
        return self._state[key]
