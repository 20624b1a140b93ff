import copy
import random

import pytest
import yaml
from jsonschema import Draft202012Validator

from yamlcheck.schema.quick_validation import plainly_valid
from yamlcheck.schema.tables import table

from ..fuzzing import WRONG_VALUES, random_path
from ..support import EQUALITY, FAULTY, FIXTURES

LAYOUTS = table("logic.schema")["$defs"]
CASES = [
    ({**LAYOUTS["list-layout"], "$defs": LAYOUTS}, yaml.safe_load((FIXTURES / FAULTY).read_text())),
    ({**LAYOUTS["mapping-layout"], "$defs": LAYOUTS}, yaml.safe_load((FIXTURES / EQUALITY).read_text())),
    (
        table("settings.schema"),
        {"version": 1, "severity": {"a": "note"}, "overrides": [{"paths": ["a"], "ignore": []}]},
    ),
    (table("baseline.schema"), {"version": 1, "files": {"a": [{"findings": ["b"], "solutions": "c"}]}}),
]


@pytest.mark.parametrize(("schema", "valid"), CASES)
def test_the_short_cut_passes_nothing_that_jsonschema_refuses(schema, valid):
    assert plainly_valid(valid, schema)
    rng, validator, refused = random.Random(1), Draft202012Validator(schema), 0
    for _ in range(400):
        holder = document = copy.deepcopy(valid)
        *route, last = random_path(document, rng)[: rng.randint(1, 4)]
        for step in route:
            holder = holder[step]
        holder[last] = rng.choice(WRONG_VALUES)
        if not validator.is_valid(document):
            refused += 1
            assert not plainly_valid(document, schema), document
    assert refused > 50
