"""The checks of each account. They name no folder."""

import time
from collections.abc import Iterator

from mailaudit.accounts.problems import in_order
from mailaudit.accounts.records import Problems
from mailaudit.accounts.workspace import Workspace
from mailaudit.admin.doctor.outcome import CheckResult, told
from mailaudit.admin.patterns import idle_patterns
from mailaudit.admin.records import DaemonTimes
from mailaudit.admin.status import OVERDUE_SECONDS
from mailaudit.config import Account, Config
from mailaudit.errors import MailauditError
from mailaudit.findings.records import LastAudit
from mailaudit.sources.auth.secrets import password_for
from mailaudit.sources.imap.abilities import probe
from mailaudit.store.survey import SurveyedAccount
from mailaudit.sync.records import LastSync
from mailaudit.vectors.installed import index_advice
from mailaudit.views.plain import counted, moment


def server(account: Account) -> Iterator[CheckResult]:
    from mailaudit.sources.auth.oauth import access_token  # noqa: PLC0415 (the doctor must start with a broken Authlib)

    secret = ""
    try:
        if account.oauth and not account.password_command:
            secret = access_token(account, renew=True)
        else:
            secret = password_for(account.user, account.host, account.password_command, account.password_file)
        extensions, folders = probe(account, secret)
    except MailauditError as error:
        # The server's own words may repeat it.
        yield told("sign-in", "problem", str(error).replace(secret, "***") if secret else str(error))
        yield CheckResult("server", "skipped", "It needs the sign-in.")
        return
    where = f"{account.host}:{account.imap_port} over {'STARTTLS' if account.starttls else 'TLS'}"
    source = (
        "password_command" if account.password_command else "password_file" if account.password_file else "the keyring"
    )
    yield CheckResult("sign-in", "ok", f"{where}, with {'a token' if account.oauth else 'the password'} from {source}.")
    yield from _abilities(extensions, folders)


def _abilities(extensions: list[str], folders: int) -> Iterator[CheckResult]:
    offered = ", ".join(extensions) or "no extension that mailaudit uses"
    yield CheckResult("server", "ok", f"It lists {counted(folders, 'folder')}, and offers {offered}.")
    if not {"MOVE", "UIDPLUS"} & set(extensions):
        lack = "With neither MOVE nor UIDPLUS, mailaudit cannot move mail safely, and will not."
        yield CheckResult("server", "note", lack, "Audits and suggestions work; move mail in your mail client.")
    if "IDLE" not in extensions:
        lack = "Without IDLE, new mail is seen up to a minute late."
        yield CheckResult("server", "note", lack, "Nothing needs doing: the daemon asks once a minute.")


def mail_on_disk(work: Workspace) -> Iterator[CheckResult]:
    with work.source() as source:
        folders, unreadable = source.folders(), 0
        for folder in folders:
            try:
                source.status(folder)
            except MailauditError:
                unreadable += not work.account.excludes(folder.path)
    if unreadable:
        detail = f"{unreadable} of {counted(len(folders), 'folder')} on disk cannot be read."
        yield CheckResult("mailbox", "problem", detail, "`mailaudit sync` names them, and says why.")
    else:
        yield CheckResult("mailbox", "ok", f"{counted(len(folders), 'folder')} on disk.")


def patterns(work: Workspace) -> Iterator[CheckResult]:
    """By the mailbox itself, so that a slip shows before the first sync has read the folder."""
    if not (work.account.exclude or work.account.roles):
        return
    with work.source() as source:
        idle = idle_patterns(work.account, [folder.path for folder in source.folders()])
    for entry in idle:
        remedy = "Write the whole path, as `mailaudit folders` lists it."
        hint = "A folder has a name like it, which `mailaudit status` gives after a sync. " * bool(entry.meant)
        yield CheckResult(
            "folders", "problem", f"Entry {entry.place} of `{entry.key}` matches no folder.", hint + remedy
        )
    if not idle:
        yield CheckResult("folders", "ok", "Each entry of `exclude` and `roles` matches a folder.")


def work_done(stored: SurveyedAccount | None, config: Config, *, daemon: bool) -> Iterator[CheckResult]:
    if not stored:
        yield CheckResult("sync", "note", "It has never been synced.", "Run `mailaudit audit`, or start the service.")
        return
    synced, see_status = stored.get(LastSync), "`mailaudit status` gives the cause and its remedy."
    last = f"Last good sync: {moment(synced.at)}; last audit: {moment(stored.get(LastAudit).at)}."
    # What was noted of a failure may name folders, or quote the server.
    troubles = [
        f"The {problem.activity} has been failing since {moment(problem.since)}."
        for problem in in_order(stored.get(Problems))
        if daemon or problem.activity not in ("watch", "bridge", "configuration")
    ]
    troubles += ["A move was broken off, and is not settled."] * bool(synced.moves_waiting)
    idle = time.time() - max(synced.at or 0, stored.get(DaemonTimes).started or 0)
    if troubles:
        yield CheckResult("sync", "problem", " ".join([*troubles, last]), see_status)
    elif daemon and idle > 60 * config.schedule.sync_minutes + OVERDUE_SECONDS:
        remedy = "If it is no first sync, run `mailaudit service start`."
        yield CheckResult("sync", "problem", f"The daemon is overdue. {last}", remedy)
    else:
        yield CheckResult("sync", "ok", f"{counted(stored.messages, 'message')}. {last}")


def index(stored: SurveyedAccount) -> Iterator[CheckResult]:
    from mailaudit.store.cache import Cache  # noqa: PLC0415 (the doctor must start with a broken NumPy)

    if not all(sound := [Cache(manifest.parent).load() is not None for manifest in stored.caches.glob("*/manifest")]):
        remedy = "`mailaudit audit` or the daemon builds it again; nothing is lost."
        yield CheckResult("index", "note", "A stored model is damaged, or from an older version.", remedy)
    elif sound:
        yield CheckResult("index", "ok", "What is stored of the index and models passes its checksums.")
    if advice := index_advice(stored.messages):
        yield told("index", "note", advice)


def digest(config: Config) -> Iterator[CheckResult]:
    from mailaudit.sources.smtp import signed_in  # noqa: PLC0415 (the doctor must start with a broken Authlib)

    settings = config.digest
    if settings.deliver == "smtp":
        with signed_in(config):
            what = "takes the sign-in" if settings.smtp_user or settings.smtp_oauth else "answers"
        yield CheckResult("digest", "ok", f"{settings.smtp_host}:{settings.smtp_port} {what}. Nothing was sent.")
    elif (
        settings.deliver == "imap"
        and not settings.account
        and not all(account.takes_changes for account in config.accounts.values())
    ):
        remedy = 'Under [digest], set account, or deliver = "smtp" or "none".'
        yield CheckResult("digest", "note", "Mail on disk has no inbox that its digest may be put in.", remedy)
