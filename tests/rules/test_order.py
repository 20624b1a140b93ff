"""Which finding hides which is declared, and does not depend on the order in which rules are registered."""

from yamlcheck import rules
from yamlcheck.rules import registry

from ..check.test_released_formats import spoil
from ..support import KERNELS


def test_the_findings_are_the_same_with_the_rules_reversed(tree, monkeypatch):
    def found():
        report = tree.report("spoilt", custom_kernels=KERNELS, cache=False, jobs=1)
        return {(file.path, defect) for file in report.files for defect in file.result.defects}

    spoil(tree)
    usual = found()
    followed = {(defect.rule, cause) for _, defect in usual for cause in defect.follows}
    assert len(followed) > 3
    assert {(id, cause) for id, cause in followed if cause not in rules.RULES[id].follows} == set()
    monkeypatch.setattr(registry, "RULES", dict(reversed(rules.RULES.items())))
    monkeypatch.setattr(rules, "_FILE_RULES", registry.rules_of("file"))
    assert found() == usual
