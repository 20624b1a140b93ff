"""The mutants of `scripts/mutate_derivation.py`. This is outside tests/derive, so that it kills none of them."""

import ast
import runpy

from .support import REPOSITORY


def test_each_mutant_changes_its_module_for_a_while_and_knows_whether_it_is_newer():
    script = runpy.run_path(str(REPOSITORY / "scripts" / "mutations.py"))
    kinds = {}
    for mutant in script["mutants"](["tiles/dot2.py", "stores/atomic_dest.py"]):
        sound = ast.unparse(module := mutant.parents[0])
        with mutant.applied():
            mutated = ast.unparse(module)
        compile(mutated, "mutated", "exec")
        assert mutated != sound == ast.unparse(module), str(mutant)
        kinds.setdefault(mutant.path.stem, []).append(mutant.is_newer)
    old, newer = kinds["dot2"], kinds["atomic_dest"]
    assert 0 < sum(old) < len(old) / 4
    assert sum(newer) > len(newer) * 0.9
