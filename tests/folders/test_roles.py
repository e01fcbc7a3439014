import pytest

from mailaudit.config import Account
from mailaudit.folders.folder import Folder
from mailaudit.folders.topics import group_into_topics
from mailaudit.mail.message import Envelope
from mailaudit.model.roles import Contents, assign_roles
from mailaudit.model.ties import Traits
from support.mail import deliver, raw

ACCOUNT = Account(host="h", user="u")
ROLES = {
    "inbox": ["INBOX", "Posteingang"],
    "system": [
        "Sent Items",
        "INBOX/Sent",
        "Gelöschte Elemente",
        "Trash/Old project",
        "[Gmail]/All Mail",
        "Éléments envoyés",
    ],
    "workflow": ["To-do", "@Waiting", "1. Follow up", "À faire", "Projects/TODO", "Zu erledigen/Heute"],
    "time": [
        "2019",
        "Archive",
        "Archive/2019",
        "Archiv 2019",
        "Archives/2019/2019-03",
        "2020/Q1",
        "INBOX/2021",
        "Old mail/2003-2007",
        "Archive/2019/März",
    ],
    "topic": [
        "Tax",
        "Tax/2019",
        "2023/Acme",
        "Archive/Acme",
        "INBOX/Receipts",
        "Clients/Spam",
        "4711",
        "May",
        "Sentinel",
        "Büro/Rechnungen 2024",
    ],
}


def roles(*contents, account=ACCOUNT):
    return [choice.role for choice in assign_roles(contents, account)]


def folder(path, people="", period=0, moved_out=0):
    envelopes = [Envelope("", sender=who, sent=1e9 + period * 1e6 + at) for at, who in enumerate(people * 6)]
    return Contents(Folder(path.encode(), path), Traits.of(envelopes).rows, moved_out)


@pytest.mark.parametrize(("role", "paths"), ROLES.items(), ids=ROLES)
def test_roles_by_name(role, paths):
    assert dict(zip(paths, roles(*map(folder, paths)), strict=True)) == dict.fromkeys(paths, role)


def test_periods_without_dates_in_their_names_are_told_from_consecutive_projects():
    assert roles(*(folder(f"Store/{name}", "abcdef", at) for at, name in enumerate("XYZ"))) == ["time"] * 3
    teams = ["abcdef", "ghijkl", "mnopqr"]
    assert roles(*(folder(f"Projects/{team}", team, at) for at, team in enumerate(teams))) == ["topic"] * 3


def test_a_folder_that_mail_passes_through_is_a_workflow():
    assert roles(folder("Desk", "a", moved_out=40), folder("Tax", "abcdef", moved_out=40)) == ["workflow", "topic"]


def test_year_trees_are_one_topic_and_mail_goes_to_its_own_year():
    acme, beta, *others = group_into_topics(["2023/Acme", "2024/Acme", "2023/Beta", "Beta", "X/Same", "Y/Same"])
    years = (2022, 2023, 2025)
    assert [acme.folder_for(year) for year in years] == ["2023/Acme", "2023/Acme", "2024/Acme"]
    assert [beta.folder_for(year) for year in years] == ["Beta", "2023/Beta", "Beta"]
    assert len(others) == 2


@pytest.mark.parametrize(
    "paths",
    [
        ["Flat 12 2023", "Flat 14 2023", "Flat 11 2023", "Flat 3 2023"],
        ["Flat-12-2023", "Flat-11-2023", "Flat_2_2023"],
        ["2023 Flat 12", "2023 Flat 11", "2023/Flat 10"],
        ["Flat 2023 14", "Flat 2023 15", "Flat 16.2023", "Flat 17.2023"],
        ["Flats/2023/14", "Flats/2023/15"],
        ["Room 4 March 2023", "Room 5 March 2023"],
    ],
)
def test_a_number_beside_a_year_is_no_month(paths):
    assert sorted(topic.folders for topic in group_into_topics(paths)) == [(path,) for path in sorted(paths)]


@pytest.mark.parametrize(
    "path",
    [
        "Bills 2023-03",
        "Bills 2023 11",
        "Bills 11.2023",
        "Bills 03 2023",
        "Bills_03_2023",
        "Bills 14.03.2023",
        "2023-03-14 Bills",
        "Bills 2023-24",
        "Bills March 2023",
        "Bills 2023年 3月",
        "Bills/2023/12",
        "Bills/2023/24",
        "Bills/2023/03/14",
        "Bills/2023/March/14",
        "Bills/14 March 2023",
        "Archive/2023/41/Bills",
    ],
)
def test_a_date_in_any_spelling_is_the_same_topic(path):
    assert len(group_into_topics(["Bills", path])) == 1


def test_folders_shows_each_role_and_the_configuration_overrides_it(configure, user, tmp_path):
    for name in ("Papierstapel", "Private", "To-do", "Waiting", "Tax"):
        user.add(name, raw())
    remote = configure(user.section(tmp_path, exclude=["Private"]) + '[accounts.work.roles]\nwaiting = "Topic"\n')
    assert {row["folder"]: (row["role"], row["why"]) for row in remote.rows("folders")} == {
        "INBOX": ("inbox", "the server marks it as inbox"),
        "Papierstapel": ("system", "it is the trash folder; never fetched"),
        "Private": ("excluded", "excluded in the configuration; never fetched"),
        "Tax": ("topic", "its name and its mail suggest no other role"),
        "To-do": ("workflow", "its name is a stage of work"),
        "Waiting": ("topic", "set in the configuration"),
    }


def roles_of(installation):
    return {row["folder"]: row["role"] for row in installation.rows("folders")}


def test_a_folder_that_is_deleted_into_a_flagged_trash_takes_no_more_mail(remote, user, audited):
    slip = next(row for row in audited if row["suggested"] and "/" not in row["suggested"])
    binned = f"Papierstapel/{slip['suggested']}"
    user.add("Papierstapel", raw())
    user.rename(slip["suggested"], binned)
    user.add(f"{binned}/Older", raw())
    before = user.contents()
    for target in ([], ["--to", binned], ["--to", f"{binned}/New", "--create"]):
        assert remote.run("move", slip["id"], *target).code
    assert {path: mail for path, mail in user.contents().items() if mail} == {
        path: mail for path, mail in before.items() if mail
    }
    rows = {row["folder"]: (row["role"], row["why"]) for row in remote.rows("folders")}
    assert rows[binned] == rows[f"{binned}/Older"] == ("system", "it is in the trash folder; never fetched")
    rows = remote.rows("audit")
    assert not {binned, slip["suggested"]} & {row["suggested"] for row in rows if row["cause"] != "trash"}
    assert {(row["folder"], row["suggested"]) for row in rows if row["cause"]} == {(binned, slip["suggested"])}
    user.rename(binned, slip["suggested"])
    assert roles_of(remote)[slip["suggested"]] == "topic"


@pytest.mark.parametrize(
    "expected",
    [
        {"system": "Elküldött elemek, Törölt elemek, Törölt elemek/Adó, Levélszemét, Piszkozatok", "time": "Archívum"},
        {"system": "보낸편지함, 지운 편지함/세금, 휴지통, 정크 메일, 임시 보관함", "inbox": "받은 편지함"},
        {"system": "Lixeira, Enviados", "topic": "Reciclagem, Lixo"},
        {"system": "Borttaget, Poistetut, Slettet, Odstraněná pošta, Koš, Çöp, ถังขยะ, المهملات, Trash-1"},
        {"system": "INBOX.Trash, INBOX.Trash.Old, [Gmail].Bin.Old, Junk, Junk.Old, Posteingang/Papierkorb/Alt"},
        {"system": "Deleted Messages (iCloud), Junk Email (This computer only), [Gmail]/Çöp Kutusu/Vergi"},
        {"system": "Trimise, Gunoi, Gunoi/Taxe", "inbox": "Primite", "topic": "Primite/Taxe, Arhivă/Taxe"},
        {"topic": "Kos, COP, RAC, Gunoi, Sampah, Lixo, Kuka, Bin (council), Clients/Spam, Trash.talk"},
        {"system": "home/Trash, home/Trash/Old, home/Spam", "topic": "home/Tax, home/Sent, home/Drafts"},
    ],
)
def test_system_folders_on_disk_are_told_from_topics_in_any_language(local, mail, expected):
    wanted = {path: role for role, paths in expected.items() for path in paths.split(", ")}
    for path in wanted:
        deliver(mail / path, raw())
    assert roles_of(local) == wanted


def test_no_folder_is_made_in_a_flagged_trash(remote, user, audited):
    user.add("Papierstapel", raw())
    before = user.contents()
    [proposal, *_] = remote.rows("organise", "Travel")
    move = ("move", audited[0]["id"], "--to", "Papierstapel/New", "--create")
    for command in (move, (*move, "--dry-run"), ("organise", "--rename", f"{proposal['number']}=Papierstapel/New")):
        assert "does not follow" in remote.run(*command).err
    assert user.contents() == before
