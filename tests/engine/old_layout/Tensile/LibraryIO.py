import yaml

from .Common import mapped, printExit
from .CustomKernels import getCustomKernelConfig
from .SolutionStructs import Solution


def read(filename):
    with open(filename, "rb") as file:
        return yaml.safe_load(file)


def parseLibraryLogicData(logic, origin, unknown_to_the_worker=()):
    places = (2, 5) if type(logic) is list else ("ArchitectureName", "Solutions")
    gpu, solutions = (logic[place] for place in places)
    isa = {"gfx942": (9, 4, 2), "gfx1250": (12, 5, 0)}[gpu]

    def made(own):
        if own["WavefrontSize"] == 16:
            printExit("no GPU has waves of 16")
        kernel = getCustomKernelConfig(own["CustomKernelName"]) if own.get("CustomKernelName") else {}
        return Solution({**own, **kernel, "ISA": isa})

    return mapped(made, solutions)
