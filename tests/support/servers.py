"""The servers that the contract suite runs against."""

from functools import partial

from support.courier import Courier
from support.cyrus import Cyrus
from support.dovecot import Dovecot
from support.memory import MemoryServer
from support.yahoo import UidOnlyDovecot

SERVERS = {
    "memory": MemoryServer,
    "Dovecot": Dovecot,
    "prefixed": partial(Dovecot, prefix="INBOX."),
    "bare": partial(Dovecot, capabilities="IMAP4rev1"),
    # As iCloud has it, but for the prefix.
    "without MOVE": partial(
        Dovecot, prefix="INBOX.", capabilities="IMAP4rev1 UIDPLUS NAMESPACE CONDSTORE QRESYNC IDLE"
    ),
    "Cyrus": Cyrus,
    "Courier": Courier,
    "UIDONLY": UidOnlyDovecot,
}
