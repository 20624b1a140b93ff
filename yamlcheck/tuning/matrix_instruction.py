"""The keys that a `MatrixInstruction` of nine numbers stands for.

The numbers are [M, N, K, blocks, blocks along M, wave tile M, wave tile N, waves along M, waves along N].
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ..analysis.matrix_units import needs_1k_form
from ..derive import Deriver

_GFX950 = (9, 5)
_SCALE_LANES = 32


def is_instruction(value: object, length: int) -> bool:
    """Whether the value is a list of so many positive integers."""
    return isinstance(value, list) and len(value) == length and all(type(n) is int and n > 0 for n in value)


def nine_numbers(shape: Sequence[int], solution: Mapping[str, Any]) -> list[int] | None:
    """Four numbers with the wave tile and the waves that a solution has, or None if it has none."""
    tile, waves = solution.get("MIWaveTile"), solution.get("MIWaveGroup")
    if tile is None or waves is None or not (is_instruction(tile, 2) and is_instruction(waves, 2)):
        return None
    along_m = solution.get("MatrixInstBM", 1)
    return [*shape, min(along_m, shape[3]) if is_instruction([along_m], 1) else 1, *tile, *waves]


def instruction_keys(numbers: Sequence[int], solution: Mapping[str, Any], deriver: Deriver) -> dict[str, Any]:
    """What the tuner writes into a solution for nine positive numbers. Of `solution`, it reads two keys.

    Those are WavefrontSize and the third number of WorkGroup. Raises ValueError if either is unusable, or if the
    deriver has no ProblemType or GPU.
    """
    problem, gpu = deriver.problem, deriver.gpu
    wave, group = (solution.get(key, deriver.defaults[key]) for key in ("WavefrontSize", "WorkGroup"))
    if problem is None or gpu is None:
        raise ValueError("the ProblemType or the GPU is not known")
    if wave not in (-1, 32, 64) or not isinstance(group, list) or len(group) < 3:
        raise ValueError("WavefrontSize or WorkGroup has no usable value")
    wave = (32 if gpu.caps["HasWave32"] else 64) if wave == -1 else int(wave)
    m, n, k, blocks, along_m, tile_m, tile_n, waves_m, waves_n = numbers
    waves, threads_m = waves_m * waves_n, along_m * m * waves_m
    blocks_m = min(along_m * waves_m, blocks)
    group_m = min(along_m * waves_m // blocks_m, waves)
    whole_k = gpu.caps["HasWMMA_V1"]  # there, every thread holds all of K
    inputs = [k if whole_k else side * k * blocks // wave for side in (m, n)]
    keys = {
        "MatrixInstruction": [m, n, k, blocks],
        "EnableMatrixInstruction": True,
        "MatrixInstM": m,
        "MatrixInstN": n,
        "MatrixInstK": k,
        "MatrixInstB": blocks,
        "MatrixInstBM": blocks_m,
        "MatrixInstBN": blocks // blocks_m,
        "MIBlock": [m, n, k, blocks, blocks_m, blocks // blocks_m],
        "MIWaveGroup": [group_m, waves // group_m],
        "MIWaveTile": [tile_m, tile_n],
        "WavefrontSize": wave,
        "WorkGroup": [threads_m, waves * wave // threads_m, group[2]],
        "ThreadTile": [1, 1],
        "MIInputPerThread": inputs[0],
        "MIInputPerThreadMetadata": inputs[0] // 8 if problem.sparse else inputs[0],
        "MFMA_BF16_1K": needs_1k_form([m, n, k, blocks], problem, gpu),
        "EnableF32XdlMathOp": problem.xf32,
    }
    for x, side, count in zip(problem.ab, (m, n), inputs, strict=True):
        keys[f"MIInputPerThread{x.name}"] = held = count // 2 if x.sparse else count
        if x.mx_block and isinstance(x.mx_block, int):
            copies = 1 if gpu.isa[:2] == _GFX950 else _SCALE_LANES // side
            keys[f"MIInputPerThreadMXS{x.name}"] = held * copies // x.mx_block
    return keys
