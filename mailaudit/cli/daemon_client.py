"""Suggestions for a command: from the daemon if one runs, since it has the model loaded."""

import http.client
import json
import logging
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import urlencode

from mailaudit.accounts.problems import is_failing
from mailaudit.accounts.workspace import Workspace
from mailaudit.admin.records import ServedBridge
from mailaudit.errors import SourceError, UsageError
from mailaudit.mail.mime import MAX_MESSAGE_BYTES
from mailaudit.store.daemon_lock import daemon_is_running
from mailaudit.store.tokens import passing_token
from mailaudit.sync.records import LastSync
from mailaudit.sync.result import STALE, describe_sync
from mailaudit.sync.run import sync
from mailaudit.views.row import as_row

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 30
HEADER_BYTES = 1 << 20
EARLY = "The first sync is not through, so this goes by the newest mail, and nothing is sure."


class Suggested(NamedTuple):
    subject: str
    message_id: str
    row: dict[str, Any]


class _Refused(http.client.HTTPException):
    pass


def suggestions_for(work: Workspace, raws: Sequence[bytes], *, sync_first: bool) -> list[Suggested]:
    return _from_the_daemon(work, raws, sync_first) or _by_ourselves(work, raws, sync_first)


def note_referrals(work: Workspace, answers: Sequence[Suggested]) -> None:
    """What a filter delivers on mailaudit's word must not count as the owner's agreement."""
    if sure := [
        (answer.message_id, best["folder"]) for answer in answers for best in answer.row["suggestions"] if best["sure"]
    ]:
        with work.store() as store, store.transaction():
            store.transfers.refer(sure, store.now())


def _from_the_daemon(work: Workspace, raws: Sequence[bytes], sync_first: bool) -> list[Suggested] | None:
    if not (work.is_known() and daemon_is_running(work.state)):
        return None
    with work.store() as store:
        served = store.records.get(ServedBridge)
    if not served.port or served.embedding != work.embedding.model_dump_json():
        return None
    account, patient_until = urlencode({"account": work.name}), time.monotonic() + PATIENCE_SECONDS
    try:
        with (
            passing_token(work.state) as token,
            closing(http.client.HTTPConnection("127.0.0.1", served.port, PATIENCE_SECONDS)) as bridge,
        ):

            def post(route: str, body: bytes = b"") -> Any:
                bridge.request("POST", f"/api/v1/{route}", body, {"Authorization": f"Bearer {token}"})
                content = json.load(response := bridge.getresponse())
                # An early model is on its way, and the whole sync may take hours.
                if response.status == 503 and _in_first_sync(work) and time.monotonic() < patient_until:
                    time.sleep(0.5)
                    return post(route, body)
                if response.status != 200:
                    raise _Refused(content["detail"])
                return content

            # The daemon watches a server, but looks at mail on disk only now and then.
            if sync_first and work.account.mailbox and not _in_first_sync(work):
                try:
                    post(f"sync?wait=true&{account}")
                except _Refused as refusal:
                    log.warning(STALE, refusal)
            answers = []
            for raw in raws:
                mail, row = post("identify", raw[:HEADER_BYTES]), post(f"suggest?{account}", raw[:MAX_MESSAGE_BYTES])
                answers.append(Suggested(mail["subject"], mail["message_id"], row))
    except (OSError, ValueError, http.client.HTTPException) as error:
        log.debug("The daemon gave no answer (%s).", error)
        return None
    if _in_first_sync(work):
        log.info(EARLY)
    log.debug("The daemon answered.")
    return answers


def _in_first_sync(work: Workspace) -> bool:
    with work.store() as store:
        return not (store.records.get(LastSync).at or is_failing(store, "sync"))


def _by_ourselves(work: Workspace, raws: Sequence[bytes], sync_first: bool) -> list[Suggested]:
    from mailaudit.learning.suggest import suggest_for  # noqa: PLC0415 (asking the daemon needs no NumPy)
    from mailaudit.mail.reader import read_message  # noqa: PLC0415 (nor the reader)

    if not (sync_first or work.is_known()):
        raise UsageError(
            f"The account {work.name} has never been synced. Run `mailaudit sync`, or leave out --no-sync."
        )
    try:
        if sync_first:
            log.info("%s", describe_sync(sync(work)))
    except SourceError as error:
        if not work.is_known():
            raise
        log.warning(STALE, error)
    messages = list(map(read_message, raws))
    return [
        Suggested(message.envelope.subject, message.envelope.message_id, as_row(ranking))
        for message, ranking in zip(messages, suggest_for(work, messages), strict=True)
    ]
