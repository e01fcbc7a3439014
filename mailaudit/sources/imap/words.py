"""What a server says in its own words, passed on as harmless text."""

import base64
import logging
import re
from functools import lru_cache

from imapclient import IMAPClient

from mailaudit.config import Account
from mailaudit.sources.imap import internals
from mailaudit.views.plain import one_line

log = logging.getLogger(__name__)

LONGEST = 300
# A server may echo the start of a command. So many characters of the secret in a row are taken for that.
ECHO = 8

_STATUS = re.compile(rb"(?i)\S+ (OK|NO|BAD|BYE) (.*)")


class Listener:
    """Hears every status line of a connection, of which imaplib keeps only some."""

    def __init__(self, client: IMAPClient, account: Account, secret: str) -> None:
        self._host = account.host
        exchanges = (f"\0{account.user}\0{secret}", f"user={account.user}\1auth=Bearer {secret}\1\1")
        quoted = secret.replace("\\", "\\\\").replace('"', '\\"')
        self._secrets = [*(base64.b64encode(exchange.encode()).decode() for exchange in exchanges), quoted, secret]
        self._refusal = ""
        internals.wrap_responses(client, self._listen)
        # Before STARTTLS, anyone on the way could have written the greeting.
        if not account.starttls:
            self._hear(client.welcome or b"")

    @property
    def refusal(self) -> str:
        """The last one, as a sentence to append."""
        return f' The server says: "{self._refusal}"' if self._refusal else ""

    def _listen(self, read_response: internals.ReadResponse) -> bytes | None:
        line = read_response()
        self._hear(line or b"")
        return line

    def _hear(self, line: bytes) -> None:
        if not (status := _STATUS.match(line)):
            return
        verdict = status[1].upper()
        if verdict == b"BYE" or (verdict != b"OK" and not line.startswith(b"*")):
            self._refusal = self._harmless(status[2])
        elif status[2].upper().startswith(b"[ALERT]") and (alert := self._harmless(status[2][7:])):
            _show_once(self._host, alert)

    def _harmless(self, words: bytes) -> str:
        text = words.decode("utf-8", "replace")
        for secret in filter(None, self._secrets):
            text = text.replace(secret, "…")
        text = one_line(text)[:LONGEST]
        pieces = (text[at : at + ECHO] for at in range(len(text) - ECHO + 1))
        return "" if any(piece in secret for piece in pieces for secret in self._secrets) else text


@lru_cache(maxsize=64)
def _show_once(host: str, alert: str) -> None:
    log.warning('%s has an alert for you: "%s"', host, alert)
