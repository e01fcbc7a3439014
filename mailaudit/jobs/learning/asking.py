"""Suggestions for a command: from the daemon if one runs, since it has the model loaded. Imports are kept light."""

import http.client
import logging
from collections.abc import Sequence
from contextlib import closing
from urllib.parse import urlencode

from pydantic import TypeAdapter

from mailaudit.errors import SourceError
from mailaudit.jobs.workspace import Workspace
from mailaudit.report import schema
from mailaudit.store.daemon_lock import daemon_is_running
from mailaudit.store.tokens import passing_token

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 30


def suggestions_for(work: Workspace, raws: Sequence[bytes], *, sync_first: bool) -> list[schema.Suggestions]:
    return _from_the_daemon(work, raws, sync_first) or _by_ourselves(work, raws, sync_first)


def _from_the_daemon(work: Workspace, raws: Sequence[bytes], sync_first: bool) -> list[schema.Suggestions] | None:
    if not (work.is_known() and daemon_is_running(work.state)):
        return None
    with work.store() as store:
        served = store.notes.get("served")
    if not served or served["embedding"] != work.embedding.model_dump(mode="json"):
        return None
    answers, account = [], urlencode({"account": work.name})
    try:
        with (
            passing_token(work.state) as token,
            closing(http.client.HTTPConnection("127.0.0.1", served["port"], PATIENCE_SECONDS)) as bridge,
        ):

            def post(route: str, body: bytes) -> bytes:
                bridge.request("POST", f"/api/v1/{route}", body, {"Authorization": f"Bearer {token}"})
                if (answer := bridge.getresponse()).status != 200:
                    raise ConnectionError(answer.status)
                return answer.read()

            # The daemon watches a server, but looks at mail on disk only now and then.
            if sync_first and work.account.mailbox:
                post(f"sync?wait=true&{account}", b"")
            answers = [post(f"suggest?{account}", raw) for raw in raws]
    except (OSError, http.client.HTTPException) as error:
        log.debug("The daemon gave no answer (%s).", error)
    return list(map(TypeAdapter(schema.Suggestions).validate_json, answers))


def _by_ourselves(work: Workspace, raws: Sequence[bytes], sync_first: bool) -> list[schema.Suggestions]:
    from mailaudit.jobs.learning.live.suggest import suggest_for
    from mailaudit.jobs.sync.run import sync
    from mailaudit.report.lines import describe_sync
    from mailaudit.report.rows import suggestions_row
    from mailaudit.text.message import read_message

    try:
        if sync_first:
            log.info("%s", describe_sync(work.name, sync(work)))
    except SourceError as error:
        if not work.is_known():
            raise
        log.warning("%s These suggestions go by the last sync.", error)
    return [suggestions_row(one, work.name) for one in suggest_for(work, list(map(read_message, raws)))]
