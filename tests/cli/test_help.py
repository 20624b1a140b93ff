"""What `--help` prints."""

import pytest

from yamlcheck.cli.app import COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_no_python_type(cli, command):
    shown = cli(command, "--help").out
    assert f"yamlcheck {command}" in shown
    assert "<str>" not in shown and "list[" not in shown
