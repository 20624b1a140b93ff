"""What happens to the sums before they are stored: scaling, bias, activation and the auxiliary output."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State
from .split_u import splits_k


def auxiliary_output(s: State, p: Problem, gpu: Gpu) -> None:
    """E is written from finished sums, by the plain store path."""
    if not p.values["UseE"]:
        return
    if s["_GlobalAccumulation"] == "SingleBuffer" and splits_k(s):
        raise Rejected("aux-output-single-buffer")
    if s["StoreRemapVectorWidth"] and s["GlobalSplitU"] in (1, -1):
        raise Rejected("aux-output-store-remap")
    if s["GroupLoadStore"]:
        raise Rejected("aux-output-grouped-stores")


def activation(s: State, p: Problem, gpu: Gpu) -> None:
    """An activation is called as a function only when it is fused and chosen at run time."""
    if s["ActivationFuncCall"] and not (s["ActivationFused"] and p.values["ActivationType"] != "none"):
        s["ActivationFuncCall"] = False
    if s["ActivationAlt"]:
        raise Rejected("activation-alt")


def bias_gradient(s: State, p: Problem, gpu: Gpu) -> None:
    """The bias gradient is reduced from finished sums, by the plain store path."""
    if not (p.values["Gradient"] and p.values["UseBias"]):
        return
    if s["_GlobalAccumulation"] == "SingleBuffer" and splits_k(s):
        raise Rejected("bias-gradient-single-buffer")
    if s["StoreRemapVectorWidth"] and s["GlobalSplitU"] in (1, -1):
        raise Rejected("bias-gradient-store-remap")
    if s["GroupLoadStore"]:
        raise Rejected("bias-gradient-grouped-stores")


def scaling(s: State, p: Problem, gpu: Gpu) -> None:
    """Bias and the alpha vector run the same way, and scale vectors do not go with converting both inputs."""
    values = p.values
    bias, alpha = values["UseBias"], values["UseScaleAlphaVec"]
    if bias != 0 and alpha != 0 and bias != alpha:
        raise Rejected("bias-and-alpha-directions")
    if not values["UseScaleAB"]:
        return
    if values["UseScaleAB"] == "Vector" and all(x.data_type is not x.mac_type for x in p.ab):
        raise Rejected("scale-vectors-with-conversion")
    # The shortened last iteration is for alpha 1, which a scaled kernel cannot tell.
    if s["OptNoLoadLoop"]:
        s["OptNoLoadLoop"] = 0
