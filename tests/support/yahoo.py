"""Yahoo's two modes, played by a proxy in front of Dovecot (RFC 9586, 9738 and 9394).

Until UIDONLY is enabled, a folder shows only its newest LIMIT messages. Then it shows all, but takes no sequence
number and gives at most LIMIT messages for a command.
"""

import re

from support.dovecot import Dovecot
from support.proxy import Proxy

LIMIT = 2


class YahooProxy(Proxy):
    def __init__(self, server, offers=b"UIDONLY PARTIAL"):
        super().__init__(server)
        self.offers = offers

    def session(self):
        return _Session(self.offers)


class _Session:
    def __init__(self, offers):
        self._offers, self._is_uid_only, self._hidden, self._fetched = offers, False, 0, []

    def command(self, command):
        if command.startswith(b"ENABLE"):
            self._is_uid_only = b"UIDONLY" in command
        if span := re.match(rb"UID SEARCH (\d+):(\d+) (.*)", command):
            if self._is_uid_only:
                return b"UIDREQUIRED"
            return b"UID SEARCH %d:%d %s" % (int(span[1]) + self._hidden, int(span[2]) + self._hidden, span[3])
        if re.fullmatch(rb"UID SEARCH \w+", command) and self._hidden:
            return command + b" %d:*" % (self._hidden + 1)
        return command.replace(b" (PARTIAL -1:-%d)" % LIMIT, b"") if b"PARTIAL" in self._offers else command

    def response(self, command, response):
        response = re.sub(rb"(CAPABILITY IMAP4rev1)", rb"\1 MESSAGELIMIT=%d %s" % (LIMIT, self._offers), response)
        if not self._is_uid_only:
            if exists := re.fullmatch(rb"\* (\d+) EXISTS\r\n", response):
                self._hidden = max(0, int(exists[1]) - LIMIT)
                return b"* %d EXISTS\r\n" % (int(exists[1]) - self._hidden)
            return response
        if fetch := re.match(rb"\* \d+ FETCH \(UID (\d+) ", response):
            asked = b"UID %s " % fetch[1] if b"(UID " in command else b""
            self._fetched.append(b"* %s UIDFETCH (%s%s" % (fetch[1], asked, response[fetch.end() :]))
            return b""
        if response.startswith(b"* ENABLED"):
            return response.replace(b"ENABLED", b"ENABLED UIDONLY")
        if response.startswith(b"*"):
            return response
        newest, self._fetched = self._fetched[-LIMIT:], []
        return b"".join([*newest, response])


class UidOnlyDovecot(Dovecot):
    def __enter__(self):
        super().__enter__()
        self._proxy = YahooProxy(self).__enter__()
        self.tls_port = self._proxy.port
        return self

    def __exit__(self, *failure):
        self._proxy.__exit__()
        super().__exit__()
