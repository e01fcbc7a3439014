import pytest

from mailaudit.config import Account, load_config
from mailaudit.errors import UsageError
from support.mail import raw

CLEAN = '[accounts.work]\nhost = "imap.example.org"\nport = 993\nuser = "alice"\nca_file = "ca.pem"\n'


def load(tmp_path, text):
    (tmp_path / "config.toml").write_bytes(text.encode() if isinstance(text, str) else text)
    return load_config(tmp_path / "config.toml")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("host", "Host").replace("accounts", "ACCOUNTS").replace("ca_file", "ca-file"),
        CLEAN.replace("993", '"993"').replace('"alice"', '" alice "'),
    ],
)
def test_a_file_as_people_type_it_reads_like_a_clean_one(tmp_path, text):
    assert load(tmp_path, text) == load(tmp_path, CLEAN)


def test_paths_are_relative_to_the_file(tmp_path):
    assert load(tmp_path, CLEAN).accounts["work"].ca_file == tmp_path / "ca.pem"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("accounts", "account"), "did you mean 'accounts'"),
        (CLEAN.replace("993", "99999"), "accounts.work.port"),
        (CLEAN.replace('"alice"', "alice"), "line 4"),
        (CLEAN.replace('user = "alice"', ""), "set 'host' and 'user'"),
        (CLEAN + 'HOST = "other"', "set twice"),
        (CLEAN + 'security = "none"', "'tls' or 'starttls'"),
        (CLEAN.replace("ca.pem", r"C:\Users\me\ca.pem"), "single quotes"),
        (CLEAN.replace("ca.pem", r"D:\mail\ca.pem"), "single quotes"),
        (CLEAN + 'tenant = "example.org"', "is for `oauth"),
        (CLEAN + 'oauth = "microsoft"\nclient_id = "app"\ntenant = "../other?"', "directory .tenant. id"),
        (CLEAN + '[digest]\nsmtp_oauth = "work"', "no account with oauth"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        load(tmp_path, text)


def test_patterns_cover_subfolders_and_take_brackets_literally():
    account = Account(host="h", user="u", exclude=["[Gmail]/Chats", "Lists/*-old", "Private/"])
    paths = ["[gmail]/chats", "G/Chats", "Lists/r-old", "Lists/r", "Private/Diary", "Privateers"]
    assert [path for path in paths if account.excludes(path)] == ["[gmail]/chats", "Lists/r-old", "Private/Diary"]


@pytest.mark.parametrize(("typed", "named"), [("M\u00e9dico", "Me\u0301dico"), ("ME\u0301DICO", "M\u00e9dico")])
def test_folder_names_are_compared_in_one_unicode_form(configure, user, tmp_path, typed, named):
    user.add(named, raw("unmentionable"))
    user.add("Tax", raw("tax"))
    mine = configure(f'{user.section(tmp_path)}[accounts.work.roles]\n"{typed}" = "time"\n')
    mine.sync()
    assert {row["folder"]: row["role"] for row in mine.rows("folders")}[named] == "time"
    assert mine.run("keep", "--folders", typed, "Tax").code == 0
    mine = configure(user.section(tmp_path, exclude=[typed]))
    mine.sync()
    assert (mine.query("SELECT subject FROM messages"), mine.status()["problems"]) == (["tax"], [])


@pytest.mark.parametrize(
    "setting",
    [f"exclude = ['Trash', '{entry}']" for entry in ("Private", "Home/Privat", "INBOX.Home.Private", "Home\\Private")]
    + ["roles = { Trash = 'system', private = 'time' }"],
)
def test_an_entry_that_matches_no_folder_is_a_problem(configure, user, tmp_path, setting):
    user.add("Home/Private", raw())
    user.add("Trash", raw())
    mine = configure(f"{user.section(tmp_path)}{setting}\n")
    before_any_sync = mine.run("doctor")
    assert (before_any_sync.code, "Entry 2 of" in before_any_sync.out) == (1, True)
    assert "Private" not in before_any_sync.out
    mine.sync()
    [problem] = mine.status()["problems"]
    assert problem.endswith("Did you mean Home/Private?")
