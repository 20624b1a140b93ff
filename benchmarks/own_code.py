"""Runs the unchanged code of release 0.12.1, or of a checkout of 2024, unconfined. It is the yardstick.

python benchmarks/own_code.py PACKAGE FOLDER              loads the logic, and prints what is rejected
python benchmarks/own_code.py PACKAGE FOLDER ASSEMBLER    also builds each kernel, and prints the seconds for that
"""

import contextlib
import importlib
import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from yamlcheck.engine.capabilities import capability_tables
from yamlcheck.engine.worker.stand_ins import stand_in_for_joblib


def main(package: Path, folder: Path, assembler: str | None) -> None:
    sys.dont_write_bytecode = True
    sys.path.append(str(package.parent))
    stand_in_for_joblib()
    with contextlib.redirect_stdout(io.StringIO()):
        loader, common, base = (
            importlib.import_module(f"{package.name}.{name}")
            for name in ("LibraryIO", "Common", "TensileInstructions.Base")
        )
    tables = {isa: groups for isa, (_, groups) in capability_tables().items() if isinstance(isa, tuple)}
    common.globalParameters.update(
        AsmCaps={isa: groups["asmCaps"] for isa, groups in tables.items()},
        ArchCaps={isa: base._initArchCaps(isa) for isa in tables},
        HipClangVersion="7.0.51831",
        AMDClangVersion="19.0.0",
    )
    compiler = ["amdclang++"] * ("cxxCompiler" in loader.parseLibraryLogicFile.__code__.co_varnames)
    for path in sorted(folder.rglob("*.yaml")):
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                solutions = loader.parseLibraryLogicFile(str(path), *compiler).solutions
        except (Exception, SystemExit) as error:
            print(path, "does not load:", repr(error), flush=True)
            continue
        for position, solution in enumerate(solutions):
            if not solution["Valid"]:
                print(path, position, flush=True)
        if assembler:
            print(build(package.name, solutions, base.TensileInstructions(), assembler))


def build(package: str, kernels: list, instructions, assembler: str) -> float:
    os.environ["PATH"] += os.pathsep + os.path.dirname(os.path.realpath(assembler))  # for the probes' linker
    instructions.init(tuple(kernels[0]["ISA"]), assembler)
    solution = type(kernels[0])
    writer_class = importlib.import_module(f"{package}.KernelWriterAssembly").KernelWriterAssembly
    writer = writer_class(solution.getMinNaming(kernels), solution.getSerialNaming(kernels), assembler)
    writer.setTensileInstructions(instructions)
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        for kernel in kernels:
            Path(scratch, "k.s").write_text(writer._getKernelSource(kernel), encoding="utf-8")
            subprocess.run(writer.getCompileArgs("k.s", "k.o"), cwd=scratch, check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), next(iter(sys.argv[3:]), None))
