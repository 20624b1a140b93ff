import random

from .fuzzing import FIXTURES, fuzz_reader, fuzz_values, logic_among

FILES = sorted(FIXTURES.rglob("*.yaml"))
LOGIC = logic_among(FILES)


def test_the_fast_reader_agrees_with_ruamel_on_mangled_files():
    texts = [file.read_text() for file in FILES]
    assert sum(fuzz_reader(texts, random.Random(seed)) for seed in range(2500)) > 500


def test_any_value_in_any_place_is_reported_and_never_a_fault(tmp_path):
    assert sum(fuzz_values(LOGIC, random.Random(seed), tmp_path) for seed in range(400)) > 200
