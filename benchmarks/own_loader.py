"""Runs the unchanged loader of a checkout of 2024 or of release 0.12.1, unconfined, and prints what it rejects.

python benchmarks/own_loader.py PACKAGE FOLDER
"""

import contextlib
import importlib
import io
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from yamlcheck.engine.capabilities import capability_tables
from yamlcheck.engine.worker.stand_ins import stand_in_for_joblib


def main(package: Path, folder: Path) -> None:
    sys.dont_write_bytecode = True
    sys.path.append(str(package.parent))
    stand_in_for_joblib()
    loader, common, base = (
        importlib.import_module(f"{package.name}.{name}")
        for name in ("LibraryIO", "Common", "TensileInstructions.Base")
    )
    tables = capability_tables()
    common.globalParameters.update(
        AsmCaps={isa: groups["asmCaps"] for isa, (_, groups) in tables.items()},
        ArchCaps={isa: base._initArchCaps(isa) for isa in tables},
        HipClangVersion="7.0.51831",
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


if __name__ == "__main__":
    main(*(Path(name).resolve() for name in sys.argv[1:]))
