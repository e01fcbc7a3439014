import email
import email.policy
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from selectolax.lexbor import LexborHTMLParser

from mailaudit.accounts.records import Problems
from mailaudit.demo.mailbox import generate
from mailaudit.store.account import open_account
from support.clients import gmail
from support.mail import deliver, raw, write_maildirs
from support.server import free_port, wait_until


def ids_in(digest):
    return [
        line.split()[1] for line in digest.get_body("plain").get_content().splitlines() if line.startswith("   ID ")
    ]


def test_a_backlog_comes_ten_a_night_and_then_it_is_quiet(remote, user, letters):
    folders = sorted({letter.folder for letter in letters} - {"INBOX", "Sent"})
    more = [
        letter for letter in generate(seed=1) if letter.alone and letter.folder in folders and letter.fault == "ok"
    ][::25]
    user.add_letters(letters + [replace(row, folder=folders[folders.index(row.folder) - 3]) for row in more])
    surest_first = [row["id"] for row in sorted(remote.rows("audit"), key=lambda row: -row["confidence"])]
    assert 10 < len(surest_first) <= 20
    assert [remote.rows("digest")[0]["delivered"] for _ in range(3)] == [True, True, False]
    first, second = user.digests()
    assert (ids_in(first), ids_in(second)) == (surest_first[:10], surest_first[10:])
    assert ["A new folder" in digest.get_body("html").get_content() for digest in (first, second)] == [True, False]


def test_hostile_subjects_and_folder_names_stay_text(local, mail, letters, tmp_path):
    hostile = b"Subject: =?utf-8?Q?<img_src=3Dhttp://x>=0D=0ABcc:_victim@x=1B[2J?= "
    folder = "<script>\r\nX-Evil: 1\x1b[31m"
    write_maildirs(
        mail,
        [
            replace(
                letter,
                folder=folder if letter.folder == "Travel" else letter.folder,
                raw=letter.raw.replace(b"Subject: ", hostile) if letter.home else letter.raw,
            )
            for letter in letters
        ],
    )
    assert local.run("digest", "--preview", tmp_path / "digest.eml").code == 0
    digest = email.message_from_bytes((tmp_path / "digest.eml").read_bytes(), policy=email.policy.default)
    assert not {"Bcc", "X-Evil"} & set(digest.keys())
    plain, page = digest.get_body("plain").get_content(), LexborHTMLParser(digest.get_body("html").get_content())
    assert not page.css("img, script, a, link, form, iframe")
    for text in (plain, page.text(), local.run("review", stdin="nnnnnnnn").out):
        assert ("<img src=http://x> Bcc: victim@x [2J" in text, "<script> X-Evil: 1 [31m" in text) == (True, True)
        assert "\x1b" not in text


def test_a_preview_delivers_nothing_and_uses_nothing_up(audited, remote, user, tmp_path):
    remote.run("digest", "--preview", tmp_path / "digest.html")
    assert (user.digests(), audited[0]["id"] in (tmp_path / "digest.html").read_text()) == ([], True)
    assert remote.rows("digest")[0]["findings"] == len(audited)


@contextmanager
def smtp_server(certificates, security, password):
    received = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            received.append(envelope)
            return "250 OK"

    def authenticator(server, session, envelope, mechanism, data):
        return AuthResult(success=(data.login, data.password) == (b"me", password.encode()), handled=False)

    context = certificates.server_context()
    tls = (
        {"tls_context": context, "require_starttls": True}
        if security == "starttls"
        else {"ssl_context": context, "auth_require_tls": False}
    )
    server = Controller(Handler(), "127.0.0.1", free_port(), authenticator=authenticator, auth_required=True, **tls)
    server.start()
    try:
        yield server.port, received
    finally:
        server.stop()


@pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS", "ignore:Session.login_data")
@pytest.mark.parametrize(("security", "password"), [("starttls", "secret"), ("tls", "gehëim")])
def test_smtp_with_tls_and_sign_in(configure, server, mail, files, security, password):
    with smtp_server(server.certificates, security, password) as (port, received):
        settings = (
            f'[accounts.disk]\nmailbox = "{mail}"\n[digest]\ndeliver = "smtp"\nto = "me@example.org"\n'
            f'smtp_host = "localhost"\nsmtp_port = {port}\nsmtp_security = "{security}"\nsmtp_user = "me"\n'
        )
        trust, right = f'ca_file = "{server.certificates.ca_file}"\n', f'smtp_password_command = "echo {password}"\n'
        assert "not trusted" in configure(settings + right).run("digest").err
        assert (
            "refused the password"
            in configure(settings + trust + 'smtp_password_command = "echo no"').run("digest").err
        )
        mine = configure(settings + trust + right)
        assert mine.rows("digest")[0]["findings"] == 9
    [envelope] = received
    assert (envelope.rcpt_tos, b"Subject: mailaudit: 9 findings" in envelope.content) == (["me@example.org"], True)
    # Mail that mailaudit may not write to can be kept, but not moved.
    digest = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert (digest["Reply-To"], "body=move" in digest.get_body("html").get_content()) == ("me@example.org", False)
    deliver(mail / "Sent", gmail(digest, "keep 1\nmove 2 to Choir").as_bytes())
    mine.sync()
    assert [row["what"] for row in mine.rows("keep", "--list")] == ids_in(digest)[:1]


def test_a_sync_that_keeps_failing_is_reported_once(remote, user, proxy):
    user.add("Broken", raw())
    proxy.answer = lambda tag, command: tag + b" NO damaged\r\n" if command.startswith(b'STATUS "Broken') else None
    assert not remote.rows("digest")[0]["delivered"]
    with open_account(remote.state, "work") as store, store.records.edit(Problems) as problems:
        problems.by_activity["sync"] = replace(problems.by_activity["sync"], since=time.time() - 86400)
    assert [remote.rows("digest")[0]["delivered"] for _ in range(2)] == [True, False]
    assert "Cannot read the folder Broken" in user.digests()[0].get_body("plain").get_content()


def test_the_named_account_takes_the_digest_although_the_run_is_about_another(configure, user, mail, files, tmp_path):
    settings = f'[accounts.disk]\nmailbox = "{mail}"\n[digest]\naccount = "work"\n[bridge]\nenabled = false\n'
    mine = configure(user.section(tmp_path) + settings)
    assert mine.rows("digest", "--mailbox", mail)[0]["delivered"]
    mine.run("erase", "--account", "disk", "--yes")  # or its findings would have been told already
    mine.options += ("--account", "disk")
    with mine.daemon():
        wait_until(
            lambda: any("(disk)" in digest["Subject"] for digest in user.digests()), "the daemon's digest is there"
        )
    assert len(user.digests()) == 2
