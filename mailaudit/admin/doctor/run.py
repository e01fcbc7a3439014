"""All the checks in their order, as rows that are fit to show to others."""

import re
from collections.abc import Iterator
from pathlib import Path

from mailaudit.accounts.configured import twins
from mailaudit.accounts.workspace import Workspace, accounts_at, configured_accounts, pick
from mailaudit.admin.doctor import accounts, machine
from mailaudit.admin.doctor.outcome import NEEDS_THE_CONFIGURATION, Check, CheckResult, failed, guarded
from mailaudit.config import Account, Config, default_config_file, load_config
from mailaudit.store.daemon_lock import daemon_is_running
from mailaudit.store.matching import match
from mailaudit.store.survey import SurveyedAccount, survey
from mailaudit.views.plain import counted, one_line

CONFIGURATION = "configuration"
_NEEDS_THE_STATE = "It needs a sound state of the present format."


def examine(file: Path | None, state: Path, wanted: str | None, mailbox: Path | None) -> Iterator[Check]:
    config, named, chosen, verdict = _configuration(file, wanted, mailbox)
    users = {account.user for account in config.accounts.values()} | {config.digest.smtp_user}
    for account, outcome in _outcomes(config, named, chosen, verdict, state.absolute(), by_path=bool(mailbox)):
        yield {
            "check": outcome.check,
            "account": account and _discreet(account, set()),
            "result": outcome.result,
            "detail": _discreet(outcome.detail, users),
            "remedy": _discreet(outcome.remedy, users),
        }


def _configuration(
    file: Path | None, wanted: str | None, mailbox: Path | None
) -> tuple[Config, dict[str, Account], dict[str, Account], CheckResult]:
    """With all its accounts, and the chosen. A broken one gives way to the defaults, so that the rest is checked."""
    config, path = Config(), file or default_config_file()
    try:
        config = load_config(path) if file or not mailbox else config
        found = accounts_at(mailbox) if mailbox else configured_accounts(config)
        chosen = pick(found, wanted)
    except Exception as error:
        return config, {}, {}, failed(CONFIGURATION, error)
    return (
        config,
        found,
        chosen,
        CheckResult(CONFIGURATION, "ok", f"{mailbox or path} has {counted(len(found), 'account')}."),
    )


def _outcomes(
    config: Config,
    named: dict[str, Account],
    chosen: dict[str, Account],
    verdict: CheckResult,
    state: Path,
    *,
    by_path: bool,
) -> Iterator[tuple[str | None, CheckResult]]:
    found, is_readable = None, False
    sources = {name: account.source for name, account in named.items()}

    def look_at_the_state() -> Iterator[CheckResult]:
        nonlocal found, is_readable
        found = survey(state)
        is_readable = not found or found.is_current
        yield from machine.state(state, found)
        if found and named and not by_path:
            yield from machine.former_accounts(found, sources)

    def of_the_machine() -> Iterator[CheckResult]:
        yield from guarded("installation", machine.installation(config))
        yield verdict
        yield from guarded("state", look_at_the_state())
        yield from guarded("index", machine.annoy())
        yield from guarded("service", machine.service(state))
        if is_readable:
            yield from guarded("pairing", machine.pairing(config if chosen else None, state, found))
        else:
            yield CheckResult("pairing", "skipped", _NEEDS_THE_STATE)
        yield from guarded("digest", accounts.digest(config))
        if not chosen:
            yield CheckResult("sign-in", "skipped", NEEDS_THE_CONFIGURATION)

    yield from ((None, outcome) for outcome in of_the_machine())
    surveyed = found.accounts if found else {}
    stored = {name: surveyed[account] for name, account in match(surveyed, sources).items()}
    for name, account in chosen.items():
        # Opening mail on disk consults the state, and would upgrade it or note something there.
        work = Workspace(name, account, state / "untouched")
        check = "mailbox" if account.mailbox else "sign-in"
        access = list(guarded(check, accounts.mail_on_disk(work) if account.mailbox else accounts.server(account)))
        yield from ((name, outcome) for outcome in access)
        if access[0].result == "ok":
            yield from ((name, outcome) for outcome in guarded("folders", accounts.patterns(work)))
        if others := twins(name, sources):
            yield (
                name,
                CheckResult("account", "problem", f"It is the same mailbox as {others[0]}.", "Remove one of them."),
            )
        if is_readable:
            outcomes = _of_the_stored(stored.get(name), config, state)
            yield from ((name, outcome) for outcome in guarded("sync", outcomes))
        else:
            yield name, CheckResult("sync", "skipped", _NEEDS_THE_STATE)


def _of_the_stored(stored: SurveyedAccount | None, config: Config, state: Path) -> Iterator[CheckResult]:
    yield from accounts.work_done(stored, config, daemon=daemon_is_running(state))
    if stored and stored.damaged_records:
        yield CheckResult("notes", "note", "Some of its notes are damaged.", "`mailaudit status` mends that.")
    if stored:
        yield from guarded("index", accounts.index(stored))


def _discreet(text: str, users: set[str]) -> str:
    """Without the home directory's name, the names to sign in with, and what stands before an @."""
    if (home := Path.home()) != home.parent:
        text = re.sub(rf"{re.escape(str(home))}(?![\w-])", "~", text)
    for user in sorted(filter(None, users), key=len, reverse=True):
        text = re.sub(rf"(?<![\w./\\-]){re.escape(user)}(?![\w-]|\.\w)", "USER", text)
    return one_line(re.sub(r"[\w.+-]{1,64}@(?=\w)", "USER@", text))
