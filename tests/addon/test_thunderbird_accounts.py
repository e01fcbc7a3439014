"""The accounts that setup offers from Thunderbird's profiles, and how it ends."""

import json
from pathlib import Path

import pytest

from mailaudit.admin.service import run as service
from mailaudit.config import load_config
from mailaudit.sources.discovery.server import Server
from mailaudit.sources.discovery.thunderbird import ThunderbirdAccount, thunderbird_accounts
from support.dialogue import answering
from support.mail import raw
from support.server import PASSWORD

IMAP = {"type": "imap", "hostname": "localhost", "userName": "ann", "socketType": 3}
ANN = ThunderbirdAccount("ann@example.test", Server("localhost", 993, False, "ann"))


def write_profile(place, accounts):
    """accounts: the settings of each one's server, by address."""
    preferences = {"mail.accountmanager.accounts": ",".join(f"account{n}" for n in range(len(accounts)))}
    for n, (address, server) in enumerate(accounts.items()):
        preferences |= {f"mail.account.account{n}.server": f"server{n}", f"mail.identity.id{n}.useremail": address}
        preferences |= {f"mail.account.account{n}.identities": f"id{n},id99"}
        preferences |= {f"mail.server.server{n}.{key}": value for key, value in server.items()}
    preferences |= {f"mail.server.server99.{key}": value for key, value in IMAP.items()}  # of a removed account
    (profile := place / "Profiles/a1.default").mkdir(parents=True)
    lines = (f'user_pref("{name}", {json.dumps(value, ensure_ascii=False)});\n' for name, value in preferences.items())
    (profile / "prefs.js").write_text("// Mozilla User Preferences\n" + "".join(lines), "utf-8")
    (place / "profiles.ini").write_text(
        "[General]\nVersion=2\n\n[Profile0]\nPath=gone\n\n[Profile1]\nIsRelative=1\nPath=Profiles/a1.default\n"
    )
    return profile


@pytest.fixture
def secret(server):
    return ["--ca-file", server.certificates.ca_file, "--password-command", f"echo {PASSWORD}"]


@pytest.mark.parametrize(
    "place",
    [
        ".thunderbird",
        "snap/thunderbird/common/.thunderbird",
        ".var/app/org.mozilla.Thunderbird/.thunderbird",
        "Library/Thunderbird",
        "thunderbird",  # in the configuration directory
    ],
)
def test_profiles_are_found_in_the_usual_places(place):
    write_profile(Path.home() / place, {ANN.address: IMAP})
    assert thunderbird_accounts(None) == [ANN]


def test_files_as_windows_saves_them_and_damaged_lines(tmp_path):
    profile = write_profile(tmp_path / "100%", {ANN.address: IMAP})
    (tmp_path / "profiles.ini").write_text(f"\ufeff\r\n[Profile0]\r\nIsRelative=0\r\n path = {profile}\r\n", "utf-8")
    content = (profile / "prefs.js").read_bytes().replace(b"\n", b"\r\n\r\n")
    (profile / "prefs.js").write_bytes(b'user_pref("mail.x", "\xff);\n' + content + b'user_pref("mail.y", ')
    assert thunderbird_accounts(tmp_path) == thunderbird_accounts(profile / "prefs.js") == [ANN]


@pytest.mark.parametrize(
    ("changed", "server"),
    [
        ({"socketType": 0}, Server("localhost", 143, True, "ann")),
        ({"socketType": 2, "port": 1144}, Server("localhost", 1144, True, "ann")),
        ({"realhostname": "New.test", "realuserName": 'dom\\"änn'}, Server("new.test", 993, False, 'dom\\"änn')),
    ],
)
def test_a_server_is_always_taken_with_encryption_and_by_its_latest_name(tmp_path, changed, server):
    assert thunderbird_accounts(write_profile(tmp_path, {ANN.address: IMAP | changed}))[0].server == server


def test_accounts_are_offered_until_they_are_set_up(configure, user, secret):
    accounts = {
        "": {"type": "none", "name": "Local Folders", "directory-rel": "[ProfD]Mail/Local Folders"},
        ANN.address: IMAP | {"userName": user.name, "port": user.server.tls_port},
        "pop@old.test": {"type": "pop3", "directory": "/stale", "directory-rel": "[ProfD]Mail/pop"},
        "news@old.test": {"type": "nntp", "hostname": "localhost"},
    }
    profile, mine = write_profile(Path.home() / ".thunderbird", accounts), configure("")
    for file in (profile / "Mail/pop/Inbox", profile / "Mail/Local Folders/Trash"):
        file.parent.mkdir(parents=True)
        file.write_bytes(b"From - Mon Jan  1 00:00:00 2024\n" + raw())
    assert f"Thunderbird has: {ANN.address}, pop@old.test." in mine.run("setup").err
    first = answering(mine, ["7", "", "n"], "setup", *secret)
    assert (first.code, "3. Another address" in first.err, "from 1 to 3" in first.err) == (0, True, True)
    assert "TLS (already set up)" in answering(mine, ["", "n"], "setup").err
    assert answering(mine, ["2", "n"], "setup").code == 0
    assert [(row["account"], row["fetched"]) for row in mine.rows("sync")] == [("example", 0), ("old", 1)]
    assert not load_config(mine.options[1]).accounts["old"].takes_changes


def test_an_address_alone_is_enough_and_many_folders_are_summed_up(configure, user, secret, tmp_path):
    with user.client() as client:
        for name in ("Archive", *(f"Client {n}" for n in range(10, 40))):
            client.create_folder(name)
    write_profile(tmp_path, {ANN.address: IMAP | {"userName": user.name, "port": user.server.tls_port}})
    told = configure("").run("setup", "--address", "Ann@example.test", "--thunderbird", tmp_path, *secret).out
    assert ("It has 32 folders" in told, "and 26 more" in told, len(told.splitlines())) == (True, True, 8)
    assert "no Thunderbird profile" in configure("").run("setup", "--thunderbird", tmp_path / "none").err


@pytest.mark.parametrize("running", [True, False])
def test_the_service_is_said_to_run_only_if_it_does(configure, user, secret, monkeypatch, running):
    monkeypatch.setattr(service, "install_service", lambda config, state: "somewhere")
    monkeypatch.setattr(service, "state", lambda state: service.ServiceState(True, running, "As it is."))
    where = ["--user", user.name, "--host", "localhost", "--port", user.server.tls_port]
    outcome = configure("").run("setup", *where, *secret, "--service")
    assert (outcome.code, "As it is." in (outcome.out if running else outcome.err)) == (not running, True)
    assert "The sign-in works" in outcome.out
