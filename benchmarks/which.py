"""`which` and `coverage` on a tree, and a check of a file whose rows are all dead."""

import json
import random
import subprocess
from pathlib import Path

import inputs
import timing

GPU = "gfx942"
REFUSED = "hipblaslt-bench -n 1 -k 511 --transA T -r bf16_r"
TYPES = (
    "-r f16_r",
    "-r bf16_r",
    "-r f32_r",
    "-r f16_r --d_type f32_r",
    "-r bf16_r --bias_vector --activation_type gelu",
    "-r f16_r --bias_vector",
    "-r f32_r --compute_type xf32_r",
    "-r bf16_r --a_type f8_r --b_type f8_r --scaleA 1 --scaleB 1",
    "-r f16_r --a_type f8_r --compute_type f32_f16_r --scaleA 1 --scaleB 1",
    "-r i8_r --d_type i32_r --compute_type i32_r",
)


def measure(tree: Path, scratch: Path) -> None:
    """`which` keeps no cache, so every run is cold."""
    rng = random.Random(0)
    lines = [_bench_line(rng) for _ in range(10_000)]
    log = scratch / "bench.log"
    log.write_text("\n".join(lines), encoding="utf-8")
    which = (*timing.YAMLCHECK, "which", tree, "--architecture", GPU, "--format", "json")
    answers = subprocess.run([*which, "--bench-log", log], capture_output=True, check=False).stdout.splitlines()
    served = [line for line, answer in zip(lines, answers, strict=True) if json.loads(answer)["chosen"]]
    timing.show("which, one query", timing.measure(*which, "--bench", served[0], repeat=3), "the target is 2 s")
    remark = f"{len(served):,} find a kernel; the target is 10 s"
    timing.show("which, 10,000 distinct queries", timing.measure(*which, "--bench-log", log), remark)
    timing.show("coverage", timing.measure(*timing.YAMLCHECK, "coverage", tree))
    grid = _dead_rows(scratch, 10_000, "GridBased")
    for calls in 30, 300:
        log.write_text("".join(f"{REFUSED} -m {m + 1}\n" for m in range(calls)), encoding="utf-8")
        cost = timing.measure(*timing.YAMLCHECK, "which", grid, "--bench-log", log)
        timing.show(f"which, {calls} calls that all rows refuse", cost, "the memory should not grow")
    small, large = (
        timing.measure(*timing.YAMLCHECK, "--no-cache", _dead_rows(scratch, rows)) for rows in (10**5, 10**6)
    )
    timing.show("100,000 dead rows", small)
    ratios = f"{large.seconds / small.seconds:.1f} times the time, {large.megabytes / small.megabytes:.1f} the memory"
    timing.show("1,000,000 dead rows", large, ratios)


def _bench_line(rng: random.Random) -> str:
    m, n, k = (round(2 ** rng.uniform(0, 14)) for _ in range(3))
    batch = rng.choice((1, 1, 1, 8, 64))
    turns = f"--transA {rng.choice('NT')} --transB {rng.choice('NT')}"
    return f"hipblaslt-bench -m {m} -n {n} -k {k} --batch_count {batch} --ldc {m} {turns} {rng.choice(TYPES)}"


def _dead_rows(scratch: Path, rows: int, library_type: str = "Equality") -> Path:
    """Every K is odd, and every solution demands an even one."""
    file = inputs.one_large_file(scratch / "dead", rows, 20) / "large.yaml"
    text = (
        file.read_text(encoding="utf-8").replace(", 1, 512]", ", 1, 511]").replace("- GridBased", f"- {library_type}")
    )
    file.write_text(
        text.replace("    DepthU:", "    AssertSummationElementMultiple: 32\n    DepthU:"), encoding="utf-8"
    )
    return file
