import json

import pytest


@pytest.fixture
def ask(tree, cli):
    """The one answer of `which --format json`, with the exit code."""

    def asked(*arguments):
        ran = cli("which", *arguments, "--format", "json")
        assert ran.out, ran.err
        return {**json.loads(ran.out), "code": ran.code}

    return asked
