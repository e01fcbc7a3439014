"""What all commands share."""

import pytest

from mailaudit.cli.loading import COMMANDS
from support.command import mailaudit
from support.mail import raw
from support.server import PASSWORD


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_takes_the_common_options(command):
    outcome = mailaudit(command, "--help")
    assert (outcome.code, [option in outcome.out for option in ("--verbose", "--config", "--state")]) == (0, [True] * 3)


def test_verbose_tells_the_steps_and_no_mail_or_secret(remote, user):
    user.add("Tax", raw("unmentionable", "confidential"))
    told = remote.run("audit", "--verbose").err
    assert [step in told for step in ("Connecting to localhost", "UIDPLUS", "Tax: 1 came")] == [True] * 3
    assert not any(private in told for private in ("unmentionable", "confidential", PASSWORD))
    assert "Connecting" not in remote.run("audit").err


@pytest.mark.parametrize(("typed", "offered"), [("mailaudit su", "suggest"), ("mailaudit move --dr", "--dry-run")])
def test_the_shell_completes_commands_and_options(monkeypatch, typed, offered):
    asked = {"_MAILAUDIT_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    for name, value in asked.items():
        monkeypatch.setenv(name, value)
    assert mailaudit().out.split() == [offered]
