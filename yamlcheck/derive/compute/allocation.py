"""StinkyTofuRegisterAllocation: a mode from 0 to 3, or a list of settings such as "apply,classes=vs"."""

import re
from typing import Final

from ...schema.gpus import Gpu
from ..model import ABSENT, Crash, Problem, State, Unknown

_MODES: Final = {"off": 0, "shadow": 1, "apply": 2, "force": 3, "0": 0, "1": 1, "2": 2, "3": 3}
_SWITCHES: Final = ("noVerify", "noRules", "ruleAudit")
_NAMES: Final = r".*[^+\s].*"
# Each setting's form, as a pattern and in words.
_SETTINGS: Final = {
    "mode": ("|".join(_MODES), "off, shadow, apply, force, or 0 to 3"),
    "classes": ("[vs]+", "v, s or vs"),
    "unbankable": ("hold|allocate|auto", "hold, allocate or auto"),
    "quadrant": ("any|prefer", "any or prefer"),
    "rules": (_NAMES, "names joined by +"),
    "noRule": (_NAMES, "names joined by +"),
    "pinReg": (r"[+\s]*([vs][0-9]{1,9}(:[0-9]{1,9})?\s*(\+[+\s]*|$))+", "rising ranges such as s0:19, joined by +"),
    "regionEnd": (".+", "a label"),
}

REGISTER_ALLOCATION_MODE: Final = Crash(
    "register-allocation-mode",
    rule="StinkyTofuRegisterAllocation must be a number from 0 to 3, or a string of settings.",
    message="StinkyTofuRegisterAllocation is {StinkyTofuRegisterAllocation}",
    help="set it to a number from 0 to 3",
    keys=["StinkyTofuRegisterAllocation"],
    since="register-allocation",
)
REGISTER_ALLOCATION_SETTING: Final = Crash(
    "register-allocation-setting",
    rule="A StinkyTofuRegisterAllocation string may name only one mode, and each of its settings needs a valid value.",
    message="StinkyTofuRegisterAllocation has {setting}, where a build takes {form}",
    help="correct that setting, or remove it",
    keys=["StinkyTofuRegisterAllocation"],
    since="register-allocation",
)
REGISTER_ALLOCATION_UNMODELLED: Final = Unknown(
    "register-allocation-unmodelled",
    rule="yamlcheck cannot judge a setting in StinkyTofuRegisterAllocation that it does not know.",
    message="yamlcheck does not know the setting {setting} in StinkyTofuRegisterAllocation",
    help="check its spelling, or build the solution to be sure",
    keys=["StinkyTofuRegisterAllocation"],
    since="register-allocation",
)


def allocation_mode(s: State, p: Problem, gpu: Gpu) -> None:
    """The setting is parsed as the solution is loaded."""
    mode = s.StinkyTofuRegisterAllocation
    if isinstance(mode, str):
        _check_settings([setting.strip() for setting in mode.split(",") if setting.strip()])
    elif not (mode is ABSENT or (type(mode) is int and mode in (0, 1, 2, 3))):
        raise REGISTER_ALLOCATION_MODE()


def _check_settings(settings: list[str]) -> None:
    modes = set()
    unknown = []
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals and key in _MODES:
            key, equals, value = "mode", "=", key
        if equals and key in _SETTINGS:
            pattern, form = _SETTINGS[key]
            if not re.fullmatch(pattern, value) or (key == "pinReg" and _has_falling_range(value)):
                raise REGISTER_ALLOCATION_SETTING(setting=setting, form=form)
            if key == "mode":
                modes.add(_MODES[value])
            if len(modes) > 1:
                raise REGISTER_ALLOCATION_SETTING(setting=setting, form="only one mode")
        elif setting not in _SWITCHES:
            unknown.append(setting)
    if unknown:
        raise REGISTER_ALLOCATION_UNMODELLED(setting=unknown[0])


def _has_falling_range(ranges: str) -> bool:
    return any(int(last) < int(first) for first, last in re.findall("([0-9]+):([0-9]+)", ranges))
