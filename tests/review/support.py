"""Logic files as values, written in the forms that people save them in."""

import json
from pathlib import Path

import yaml

from yamlcheck.schema.tables import SECTIONS

from ..fuzzing import Dumper
from ..support import FIXTURES

OLD, NEW = (FIXTURES / "review" / name for name in ("old.yaml", "new.yaml"))


def load(path):
    return yaml.load(Path(path).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def dumped(document, **style):
    return yaml.dump(document, Dumper=Dumper, sort_keys=False, **{"default_flow_style": None, **style})


def as_list(sections):
    """The list layout, with DefaultSolution written into each solution."""
    solutions = [{**sections["DefaultSolution"], **solution} for solution in sections["Solutions"]]
    version = {"MinimumRequiredVersion": sections["MinimumRequiredVersion"]}
    return list(map({**sections, "Solutions": solutions, "MinimumRequiredVersion": version}.get, SECTIONS[:-1]))


def diff_of(cli, *arguments):
    ran = cli("diff", "--format", "json", *arguments)
    assert (ran.code, ran.err) == (0, ""), ran.err
    return json.loads(ran.out)


def counts(report):
    """Kernels added and removed; sizes added, removed and moved."""
    counted = report.get("summary", report)
    return [*counted["kernels"].values(), *counted["sizes"].values()]
