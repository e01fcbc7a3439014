"""Texts share compressed blocks, and yet each goes with its message."""

import random

import pytest
import zstandard

from mailaudit.errors import StateError
from mailaudit.mail.message import Envelope, Message
from mailaudit.store.account import AccountStore
from mailaudit.store.database import open_database
from mailaudit.store.messages import Rows
from mailaudit.sync.forget import forget


@pytest.fixture
def database(tmp_path):
    with open_database(tmp_path) as opened:
        yield opened


def held(database):
    return sorted(b"".join(map(zstandard.decompress, database.column("SELECT zstd FROM text_blocks"))).decode())


def test_the_blocks_hold_the_texts_of_the_messages_and_nothing_else(database):
    store, chance, texts = AccountStore(database, "one"), random.Random(1), {}

    def message(name):
        return Message(Envelope(str(name)), chr(0x100 + name) * chance.choice([0, 5, 3000, 20_000]))

    for _ in range(12):
        batch = [message(chance.randrange(60)) for _ in range(8)]
        for item, (number, is_new) in zip(batch, store.messages.add_all(Rows.of(batch), [None] * 8), strict=True):
            assert is_new == (number not in texts)
            texts.setdefault(number, item.text)
        gone, changed = chance.sample(sorted(texts), 2)
        store.messages.drop([gone])
        del texts[gone]
        store.messages.replace(changed, Message(store.messages.envelopes([changed])[0], "better"))
        texts[changed] = "better"
        asked = chance.choices(sorted(texts), k=20)
        assert list(store.messages.texts([gone, *asked])) == [texts[letter] for letter in asked]
        assert held(database) == sorted("".join(texts.values()))
    store.erase()
    assert held(database) == []


@pytest.mark.parametrize("way", ["excluded", "long gone"])
def test_forgotten_mail_leaves_its_block(database, way):
    store = AccountStore(database, "one")
    database.execute("INSERT INTO folders (id, account, name, path, special_use) VALUES (1, 1, '', '', '')")
    added = store.messages.add_all(Rows.of([Message(Envelope(text), text) for text in "ab"]), [None, None])
    store.mirror.link(1, 1, added[0][0], None)
    store.mirror.unlink(1, [1], 0)
    forget(store, [1]) if way == "excluded" else store.mirror.forget_the_long_gone(1e9)
    assert held(database) == ["b"]


def test_a_damaged_block_is_reported(database):
    messages = AccountStore(database, "one").messages
    number, _ = messages.add(Message(Envelope("a"), "some words"), None)
    database.execute("UPDATE text_blocks SET zstd = ?", (database.value("SELECT zstd FROM text_blocks")[:-1] + b"?",))
    with pytest.raises(StateError, match="damaged"):
        list(messages.texts([number]))
