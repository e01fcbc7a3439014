"""Organising a heap, and splitting and merging folders."""

import time
from collections import Counter
from dataclasses import replace

import pytest

from mailaudit.demo.mailbox import generate
from support.mail import deliver, raw, snapshot, write_maildirs
from support.running import bridged
from support.server import PASSWORD

DAY = 86400


@pytest.fixture(scope="module")
def tidy():
    return [letter for letter in generate() if letter.fault == "ok" and letter.folder not in ("INBOX", "Sent")]


@pytest.fixture
def own(configure, mail):
    return configure(f'[accounts.own]\nmailbox = "{mail}"\nwritable = true\n')


def archived(letters):
    return [replace(letter, folder="Archive") for letter in letters]


def post(at, sent=None, name="bee-keepers"):
    sent = sent or 1_700_000_000 + at * DAY
    return raw(f"Hive {at}", "The queen is laying.", f"m{at % 5}@example.net", sent, List_Id=f"<{name}.example.net>")


def receipt(at):
    return raw(f"Your order {at}", "Total: €12.50", f"orders@shop{at % 3}.example", 1_700_000_000 + at * DAY)


def issue(at):
    sender = "Garden Post <news@gardenpost.example>"
    return raw(f"Sowing in week {at}", "Beans and peas. Unsubscribe here.", sender, 1_700_000_000 + at * DAY)


def fill(folder, *kinds, each=12):
    for kind in kinds:
        for at in range(each):
            deliver(folder, kind(at))


def sizes(rows):
    return {row["name"]: len(row["messages"]) for row in rows}


def filled(installation):
    installation.sync()
    return {path: len(subjects) for path, subjects in installation.mirror().items() if subjects}


def test_an_inbox_and_an_archive_go_from_setup_to_folders_and_suggestions(configure, user, tidy, tmp_path):
    past, later = tidy[:-30], tidy[-30:]
    user.add_letters(archived(past[:-20]) + [replace(letter, folder="INBOX") for letter in past[-20:]])
    user.add("INBOX", post(0, time.time()))
    user.add("Archive", *map(post, range(1, 13)))
    mine, before = configure(""), user.without_uids()
    where = ["--account", "work", "--user", user.name, "--host", "localhost", "--port", user.server.tls_port]
    secret = ["--ca-file", user.server.certificates.ca_file, "--password-command", f"echo {PASSWORD}"]
    assert "mailaudit organise" in mine.run("setup", *where, *secret).out
    rows, homes = mine.rows("organise"), {letter.message_id: letter.folder for letter in tidy}
    assert user.without_uids() == before and mine.status()["needs_folders"]
    assert sizes(rows)["Lists/bee-keepers"] == 12 and sum(sizes(rows).values()) > 0.8 * len(past)

    applied = mine.rows("organise", "--apply")
    assert len({suggestion["batch"] for row in applied for suggestion in row["messages"]}) == 1
    assert sizes(rows).items() <= {path: len(mail) for path, mail in user.contents().items()}.items()
    assert not mine.status()["needs_folders"] and not [row for row in mine.rows("audit") if row["mishap"]]
    meant = {
        row["name"]: Counter(homes.get(suggestion["message_id"]) for suggestion in row["messages"]) for row in rows
    }
    for at, sample_letter in enumerate(later):
        (tmp_path / f"{at:02}.eml").write_bytes(sample_letter.raw)
    suggested = [row["suggestions"][0]["folder"] for row in mine.rows("suggest", *sorted(tmp_path.glob("*.eml")))]
    assert (
        sum(meant[path].most_common(1)[0][0] == folder.folder for path, folder in zip(suggested, later, strict=True))
        >= 27
    )

    mine.rows("undo")
    assert {path: mail for path, mail in user.without_uids().items() if mail} == before
    again = mine.run("organise", "--format", "jsonl")
    assert f"{sum(sizes(rows).values())} messages will stay: you took it back" in again.err


def test_mail_that_says_what_it_is_gets_its_name_and_the_rest_is_left(local, mail):
    fill(mail / "Archive", post, receipt, issue)
    deliver(mail / "Archive", raw("Lunch?", "At one.", "zoe@example.com"))
    before = snapshot(mail)
    assert sizes(local.rows("organise")) == {"Lists/bee-keepers": 12, "Newsletters/Garden Post": 12, "Receipts": 12}
    assert "never writes" in local.run("organise", "--apply").err and snapshot(mail) == before


@pytest.mark.parametrize("has_the_folder", [False, True])
def test_mail_about_the_owners_own_affairs_is_no_newsletter(local, mail, has_the_folder):
    sender, footer = "Garden Post <news@gardenpost.example>", "This email was sent to me@example.org."
    affairs = [
        raw("Invoice 4471 is past due", "Please pay now.", sender),
        raw("Your account", f"Your payment is overdue. {footer}", sender),
        raw("Reset your password", f"Beans and peas. {footer}", sender),
        raw("Letzte Mahnung", "Bitte zahlen Sie.", "amt@stadt.example", List_Id="<post.stadt.example>"),
        raw("Final notice", f"Pay by Friday. {footer}", "accounts@water.example"),
    ]
    fill(mail / "Archive", post, issue, lambda at: raw(f"Digest {at}", "View in browser", f"hi@paper{at}.example"))
    if has_the_folder:
        fill(mail / "Newsletters", lambda at: issue(at + 20), each=30)
        fill(mail / "Shopping", receipt)
    for message in affairs:
        deliver(mail / "Archive", message)
    rows = [row for row in local.rows("organise") if row["name"].startswith("Newsletters")]
    subjects = [message["subject"] for row in rows for message in row["messages"]]
    assert len(subjects) >= 12 and all(subject.startswith(("Sowing", "Digest")) for subject in subjects)
    assert not [row["why"] for row in rows if "unsubscribe" in row["why"]]


def test_it_builds_on_the_folders_that_exist(local, mail, tidy):
    kept = [
        letter if at % 2 and letter.folder != "Choir" else replace(letter, folder="Archive")
        for at, letter in enumerate(tidy)
    ]
    write_maildirs(mail, kept)
    fill(mail / "Archive", post, receipt)
    deliver(mail / "Mailinglisten/other", post(0, name="moth-lovers"))
    deliver(mail / "Rechnungen", raw("Danke", "Bezahlt.", "laden@example.de"))
    rows, homes = local.rows("organise", "Archive"), {letter.message_id: letter.folder for letter in tidy}
    assert {"Mailinglisten/bee-keepers": 12, "Rechnungen": 12}.items() <= sizes(rows).items()
    right = [
        homes[suggestion["message_id"]] == row["name"]
        for row in rows
        if row["name"] in homes.values()
        for suggestion in row["messages"]
    ]
    assert sum(right) > 0.97 * len(right) > 0.35 * len(tidy)
    assert "Choir" in {homes.get(row["messages"][0]["message_id"]) for row in rows if not row["exists"]}


def test_what_is_applied_is_what_was_shown_and_edited(own, mail):
    fill(mail / "Archive", post, receipt, issue, lambda at: post(at, name="moth-lovers"))
    bees, moths, news, receipts = own.rows("organise")
    staying, back = (row["id"] for row in bees["messages"][:2])
    own.rows("organise", "--merge", "2,1", "--drop", news["number"], "--untick", f"{staying},{back}")
    own.rows("organise", "--rename", "2=Hobbies / Käfer", "--tick", back)
    assert f"[ ]   {staying}" in own.run("organise", "--show", moths["number"]).out
    fill(mail / "Archive", receipt)
    (mail / "Archive").rename(mail / "Old mail")
    assert sizes(own.rows("organise")) == {"Hobbies/Käfer": 23, "Receipts": len(receipts["messages"])}
    assert "Moved 35 messages into 2 folders" in own.run("organise", "--apply").out
    assert filled(own) == {"Hobbies/Käfer": 23, "Receipts": 12, "Old mail": 25}
    assert [(row["name"], row["exists"]) for row in own.rows("organise")][-1] == ("Receipts", True)


def test_a_wrong_edit_is_explained_and_changes_nothing(own, mail):
    fill(mail / "Archive", post, receipt)
    assert "no such proposals yet" in own.run("organise", "--drop", "1").err
    rows = own.rows("organise")
    for wrong, told in [
        (["--rename", "7=Bees"], "Choose from: 1, 2"),
        (["--rename", "Bees"], "--rename 3=Taxes"),
        (["--rename", "1=a//b"], "between levels"),
        (["--rename", "1=Trash"], "could not undo"),
        (["--rename", "1=archive"], "in Archive already"),
        (["--merge", "1"], "two or more"),
        (["--only", ""], "no number"),
        (["--untick", "abcdef"], "not the id"),
    ]:
        outcome = own.run("organise", "--drop", "2", "--apply", *wrong)
        assert (outcome.code, told in outcome.err) == (2, True), outcome.err
    assert own.rows("organise", "--show", "1,2") == rows and filled(own) == {"Archive": 24}


def test_new_mail_in_the_inbox_is_no_broken_filter_and_unticked_mail_is_not_offered_again(own, mail):
    fill(mail / "Archive", post, receipt, each=30)
    fill(mail / "INBOX", issue, each=30)
    news = own.rows("organise")[1]["messages"]
    own.rows("organise", "--untick", ",".join(row["id"] for row in news[:8]), "--apply")
    for at in range(40, 52):
        deliver(mail / "INBOX", post(at, time.time() - 60 + at))
    assert not [row for row in own.rows("audit") if row["mishap"]]


def test_a_folder_is_split_and_its_filter_is_not_taken_for_broken(own, mail, tidy):
    write_maildirs(
        mail, [replace(letter, folder="Mixed") if letter.folder in ("Choir", "School") else letter for letter in tidy]
    )
    fill(mail / "Mixed", post, each=30)
    before, homes = filled(own), {letter.message_id: letter.folder for letter in tidy}
    rows = own.rows("split", "mixed", "--apply")
    assert len(rows) >= 3 and all(row["name"].startswith("Mixed/") for row in rows)
    assert all(len({homes.get(suggestion["message_id"]) for suggestion in row["messages"]}) == 1 for row in rows)
    fill(mail / "Mixed", lambda at: raw(f"Odd {at}", sender=f"{at}@example.com"), each=6)
    for at in range(40, 52):
        deliver(mail / "Mixed", post(at))
    assert not [row for row in own.rows("audit") if row["mishap"]]
    own.rows("undo")
    assert filled(own) == before | {"Mixed": before["Mixed"] + 18}


def test_a_merge_is_learnt_raises_no_alert_and_is_undone(remote, user, tidy, tmp_path):
    user.add_letters(tidy)
    before, choir = user.without_uids(), [letter for letter in tidy if letter.folder == "Choir"]
    assert f"Would move {len(choir)} messages" in remote.run("merge", "choir", "School", "--dry-run").out
    assert remote.run("merge", "Choir", "choir").code == 2 and user.without_uids() == before
    moved = remote.rows("merge", "Choir", "School")
    assert len(moved) == len(choir) and len({row["batch"] for row in moved}) == 1 and not user.contents()["Choir"]
    assert not [row for row in remote.rows("audit") if row["mishap"]]
    (tmp_path / "new.eml").write_bytes(next(letter for letter in generate(1) if letter.folder == "Choir").raw)
    assert remote.rows("suggest", tmp_path / "new.eml")[0]["suggestions"][0]["folder"] == "School"
    user.remove("Choir")
    remote.rows("undo")
    assert user.without_uids() == before and not [row for row in remote.rows("audit") if row["mishap"]]


def test_the_bridge_pages_edits_and_applies_a_plan_and_splits_and_merges(configure, mail):
    fill(mail / "INBOX", post, receipt, issue)
    deliver(mail / "Family", raw())
    with bridged(configure, f'[accounts.own]\nmailbox = "{mail}"\nwritable = true\n') as (own, client):
        made = client.post("organise", json={}).json()
        plan = {"plan": made["plan"]}
        pages = [
            client.get("organise/messages", params=plan | {"proposal": 1, "offset": at, "limit": 7}) for at in (0, 7)
        ]
        ids = [row["id"] for page in pages for row in page.json()]
        assert len(set(ids)) == made["proposals"][0]["count"] == 12
        edits = {"rename": {1: "Garden"}, "merge": [[1, 2]], "untick": ids[:1]}
        assert [client.post("organise/edit", json=plan | edits).json()] == client.get("organise").json()
        moved = client.post("organise/apply", json=plan).json()
        assert Counter(row["target"] for row in moved if row["batch"]) == {"Garden": 23, "Receipts": 12}
        assert client.post("organise/apply", json=plan).status_code == 400
        assert client.post("suggest", content=receipt(99)).json()["suggestions"][0]["folder"] == "Receipts"

        client.post("organise/apply", json={"plan": client.post("split", json={"folder": "Garden"}).json()["plan"]})
        merged = client.post("merge", json={"folder": "Garden/Garden Post", "into": "Receipts"}).json()
        assert filled(own) == {"Garden/bee-keepers": 11, "Receipts": 24, "INBOX": 1, "Family": 1}
        client.post("undo", json={"batch": merged[0]["batch"]})
        assert filled(own)["Garden/Garden Post"] == 12
