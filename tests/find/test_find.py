"""`find`, its plans, and its index."""

import time
from datetime import datetime

import pytest

from mailaudit.errors import UsageError
from mailaudit.find.dates import start_of
from support.mail import deliver, raw

DAY = 86400


def found(installation, *options):
    return [row["subject"] for row in installation.rows("find", *options)]


def test_where_did_that_mail_go(remote, user):
    user.add("INBOX", raw("Deed", "The notary has signed."), raw("Offer", "The notary is cheap."))
    user.add("House", raw("Keys"))
    user.add("Trash", raw("Rubbish"))
    remote.sync()
    user.move("INBOX", "House", "SUBJECT", "Deed")
    user.move("INBOX", "Trash", "SUBJECT", "Offer")
    rows = {row["subject"]: row for row in remote.rows("find", "notary")}
    assert [(rows[name]["folder"], rows[name]["deleted"]) for name in ("Deed", "Offer")] == [
        ("House", False),
        ("Trash", True),
    ]
    remote.rows("move", rows["Deed"]["id"], "--to", "Law", "--create")
    [row] = remote.rows("find", "notary", "signed")
    way = [(move["source"], move["target"], move["actor"]) for move in row["moves"]]
    assert (row["folder"], way) == ("Law", [("INBOX", "House", "owner"), ("House", "Law", "mailaudit")])
    assert [told["id"] for told in remote.rows("history", "--batch", row["moves"][0]["batch"])] == [row["id"]]
    assert "House → Law" in remote.run("find", "notary").out


def test_gather_everything_about_this_case(remote, user):
    for folder in ("INBOX", "Clients", "Sent", "Done"):
        user.add(folder, raw(folder, "About case 2024/117."), raw("Other", "In 2024 we had 117 cases."))
    remote.rows("folders", "close", "Done")
    before = user.subjects()
    assert "no folder 'Case'" in remote.run("find", "2024/117", "--into", "Case").err
    rows = remote.rows("find", "2024/117", "--into", "Case", "--create")
    stays = {"INBOX": None, "Clients": None, "Sent": "you wrote it", "Done": "its folder is closed"}
    assert ({row["subject"]: row["stays"] for row in rows}, user.subjects()) == (stays, before)
    user.add("INBOX", raw("Later", "Case 2024/117 again."))
    remote.rows("apply", rows[0]["plan"])
    assert user.subjects()["Case"] == ["Clients", "INBOX"]
    again = remote.rows("find", "2024/117", "--in", "Sent", "--into", "Case", "--apply")
    assert [(row["source"], row["target"], bool(row["batch"])) for row in again] == [("Sent", "Case", True)]
    for _ in range(2):
        remote.rows("undo")
    assert user.subjects() == before | {"Case": [], "INBOX": ["INBOX", "Later", "Other"]}


def test_archive_what_is_older_than_a_year(remote, user):
    user.add("INBOX", *(raw(f"{days} days", sent=time.time() - days * DAY) for days in (3, 360, 370, 900)))
    user.add("Archive", raw("Archived"))
    user.add("Tax", raw("Filed"))
    before, order = user.subjects(), ["--in", "INBOX", "--before", "a year ago", "--into", "Archive", "--apply"]
    assert "Moved 2 messages" in remote.run("find", *order).out
    assert user.subjects() == before | {
        "INBOX": ["3 days", "360 days"],
        "Archive": ["370 days", "900 days", "Archived"],
    }
    assert remote.rows("find", *order) == []
    remote.rows("undo")
    assert user.subjects() == before


def test_what_is_typed_is_text_in_any_script(local, mail):
    texts = {
        "de": "Die GRÖSSE der Straße, für Müller",
        "fr": "Un café cet E\u0301te\u0301 à Łódź",
        "ja": "東京都の請求書をお送りします。ｶﾀﾛｸﾞ",
        "zh": "京都和东京的发票",
        "ru": "Ваш СЧЁТ готов",
        "en": 'This OR that, NEAR "it"; don’t write to bob@shop.example about C++',
    }
    for subject, text in texts.items():
        deliver(mail / "A", raw(subject, text))
    local.sync()
    expected = {
        "größe strasse MULLER": ["de"],
        "CAFE été lodz": ["fr"],
        "請求書": ["ja"],
        "東京都": ["ja"],
        "カタログ": ["ja"],
        "京都": ["ja", "zh"],
        "票": ["zh"],
        "发": ["zh"],
        "東京都和": [],
        "счет": ["ru"],
        "this OR müller": [],
        'NEAR( "it text:this': [],
        'NEAR( "it ^this*': ["en"],
        "don't bob@shop.example c++": ["en"],
        "shop@bob.example": [],
        "caf*": [],
        '" * %': [],
        "\udcff": [],
    }
    assert {typed: sorted(found(local, "--no-sync", typed)) for typed in expected} == expected
    assert [local.run("find", *words).code for words in ([], ["a", "--from", ""], ["a" * 2000])] == [2, 2, 2]


@pytest.mark.parametrize("few", [0, 2000], ids=["by date", "by lookup"])
def test_by_sender_date_and_likeness(local, mail, letters, monkeypatch, few):
    monkeypatch.setattr("mailaudit.store.search.FEW", few)
    for letter in letters[::4]:
        deliver(mail / letter.folder, letter.raw)
    day = datetime(2025, 3, 1).timestamp()
    deliver(
        mail / "A", raw("Quince harvest", "Quinces and medlars ripen late.", "Zoë Quay <zoe@quay.example>", day - 1)
    )
    deliver(
        mail / "B", raw("Re: Quince harvest", "Medlars ripen later.", "x@notquay.example", day, Cc="zoe@quay.example")
    )
    first, second = "Quince harvest", "Re: Quince harvest"
    for sender in ("zoe@quay.example", "@QUAY.example", "zoe quay", "Zoë <zoe@quay.example>"):
        assert found(local, "--from", sender) == [first]
    assert found(local, "medlars") == [second, first]
    assert found(local, "medlars", "--limit", 1) == found(local, "medlars", "--after", "1 March 2025") == [second]
    assert found(local, "medlars", "--before", "2025-03-01") == found(local, "--in", "a") == [first]
    assert found(local, "--like", local.id_of(first)) == [first, second]
    assert "Swap the dates" in local.run("find", "--after", "2025", "--before", "2024").err


def test_dates_are_read_as_people_type_them():
    now = datetime(2025, 6, 15, 14).timestamp()
    expected = {
        "2025-03-01": [
            "2025/3/1",
            "1.3.2025",
            "1 March 2025",
            "Mar 1st, 2025",
            "march",
            "2025-03",
            "2025年3月1日",
            "20250301",
        ],
        "2025-03-13": ["13/03/2025", "3/13/2025", "13 march"],
        "2025-03-03": ["03/03/2025"],
        "2024-06-15": ["a year ago", "1y", "12 months", " Last  Year "],
        "2024-12-24": ["24 Dec"],
        "2025-06-14": ["yesterday"],
        "2024-01-01": ["2024"],
    }
    for date, spellings in expected.items():
        assert {typed: start_of(typed, now) for typed in spellings} == dict.fromkeys(
            spellings, datetime.fromisoformat(date).timestamp()
        )
    with pytest.raises(UsageError, match="ambiguous: it could be 4 March 2025 or 3 April 2025"):
        start_of("03/04/2025", now)
    for typed in ("soon", "2025-02-30", "2025-13-01", "7", "9999 years ago", "monday", "9" * 500, "-", "10:30", "9999"):
        with pytest.raises(UsageError, match="is no date"):
            start_of(typed, now)


@pytest.mark.in_memory
def test_the_index_loses_the_words_of_mail_that_is_forgotten(configure, user, clock):
    def words():
        return {word for word in ("xylophone", "quokka", "zeppelin") if word[1:].encode() in stored()}

    def stored():
        return b"".join(bytes(block) for block in remote.query("SELECT block FROM words_data"))

    remote = configure(user.section())
    user.add("Private", raw("One", "xylophone"))
    user.add("Open", raw("Two", "quokka"), raw("Three", "zeppelin"))
    remote.rows("rules", "add", "--from", "doctor@clinic.example", "--into", "Private")
    assert words() == {"xylophone", "quokka", "zeppelin"}
    remote = configure(user.section() + 'exclude = ["Private"]\n')
    assert (found(remote, "xylophone"), words(), remote.query("SELECT id FROM rules")) == (
        [],
        {"quokka", "zeppelin"},
        [],
    )
    user.delete("Open", "SUBJECT", "Two")
    assert [row["folder"] for row in remote.rows("find", "quokka")] == [None]
    clock.advance(days=31)
    assert (found(remote, "quokka"), words()) == ([], {"zeppelin"})
    assert "The state is erased" in remote.run("erase", "--yes").err
    assert not any(b"eppelin" in path.read_bytes() for path in remote.state.rglob("*") if path.is_file())
