"""How setup finds a server, against imitations of HTTPS and DNS."""

import itertools
import shlex
import threading
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailaudit.config import load_config
from mailaudit.sources.discovery import autoconfig
from mailaudit.sources.discovery.server import NoAnswer, Server
from support.dialogue import answering
from support.server import PASSWORD

OWN = "https://autoconfig.example.test/mail/config-v1.1.xml"
WELL_KNOWN = "https://example.test/.well-known/autoconfig/mail/config-v1.1.xml"
ISPDB = autoconfig.ISPDB
ADDRESS = "ann@example.test"


def incoming(host="imap.example.test", port=993, security="SSL", user="%EMAILLOCALPART%", kind="imap"):
    return (
        f'<incomingServer type="{kind}"><hostname>{host}</hostname><port>{port}</port>'
        f"<socketType>{security}</socketType><username>{user}</username></incomingServer>"
    )


def document(*servers):
    provider = f'<emailProvider id="example.test">{"".join(servers)}</emailProvider>'
    return f'<?xml version="1.0"?><clientConfig version="1.1">{provider}</clientConfig>'.encode()


@pytest.fixture
def look_up(configure, internet):
    """Without prompts, so that nothing found is contacted."""

    def look_up(address=ADDRESS, switch="--lookup"):
        outcome = configure("").run("setup", switch, "--address", address, "--password-command", "echo secret")
        assert outcome.code == 2, outcome.err
        return outcome.err

    return look_up


@pytest.fixture
def ours(user):
    secret = ["--ca-file", user.server.certificates.ca_file, "--password-command", f"echo {PASSWORD}"]
    return ["--lookup", "--address", f"{user.name}@example.test", *secret, "--no-service"]


@pytest.mark.parametrize("url", [OWN, WELL_KNOWN, ISPDB + "example.test"])
def test_the_first_to_answer_is_the_last_that_is_asked_and_each_is_named(look_up, internet, url):
    internet.pages[url] = document(incoming())
    told = look_up()
    assert "--host imap.example.test --port 993 --security tls --user ann\n" in told
    assert internet.asked[-1].startswith(url)
    assert [line.split()[1] for line in told.splitlines() if "Asking" in line] == [
        asked.split("/")[2] for asked in internet.asked
    ]


def test_only_the_domain_itself_learns_the_address(look_up, internet):
    internet.records["MX example.test"] = ["20 spare.other.test.", "10 a.mx.hoster.test."]
    internet.pages[ISPDB + "hoster.test"] = document(incoming("imap.hoster.test"))
    assert "DNS, which can be forged" in look_up()
    assert internet.asked == [
        f"{OWN}?emailaddress=ann%40example.test",
        f"{WELL_KNOWN}?emailaddress=ann%40example.test",
        ISPDB + "example.test",
        "SRV _imaps._tcp.example.test",
        "SRV _imap._tcp.example.test",
        "MX example.test",
        ISPDB + "mx.hoster.test",
        ISPDB + "hoster.test",
    ]


def test_a_public_suffix_is_no_provider(look_up, internet):
    internet.records["MX example.test"] = ["10 mx.hoster.co.uk."]
    look_up()
    assert internet.asked[-2:] == ["MX example.test", ISPDB + "hoster.co.uk"]


@pytest.mark.parametrize(
    ("imaps", "imap", "found", "doubted"),
    [
        (
            ["5 0 993 b.example.test.", "1 0 9993 A.example.test."],
            ["1 0 143 c.test."],
            "a.example.test:9993 with TLS",
            0,
        ),
        (["0 0 0 ."], ["9 0 143 example.test."], "example.test:143 with STARTTLS", 0),
        (["0 0 993 notexample.test."], ["0 0 0 ."], "notexample.test:993 with TLS", 1),
        (["0 0 993 a\\027b.example.test."], ["0 0 0 ."], "no server", 0),
    ],
)
def test_srv_records(look_up, internet, imaps, imap, found, doubted):
    internet.records = {"SRV _imaps._tcp.example.test": imaps, "SRV _imap._tcp.example.test": imap}
    told = look_up()
    assert (f"Found {found}" in told, told.count("can be forged")) == (True, doubted)


@pytest.mark.parametrize(
    ("page", "why"),
    [
        (document(incoming(security="plain"), incoming(kind="pop3")), "no IMAP server with TLS or STARTTLS"),
        (document(incoming("a b"), incoming(port=70000)), "no IMAP server with TLS or STARTTLS"),
        (b"<html><p>Welcome</html>", "no autoconfiguration"),
        (itertools.repeat(b" " * 65536), "over 256 KB"),
        ((302, {"Location": "http://127.0.0.1/plain"}, b""), "without HTTPS"),
        ((302, {"Location": OWN}, b""), "too often"),
        ((503, {}, b""), "status 503"),
    ],
    ids=range(7),
)
def test_a_useless_answer_is_explained_and_passed_over(look_up, internet, page, why):
    internet.pages = {
        OWN: page,
        WELL_KNOWN: (301, {"Location": "/moved"}, b""),
        "https://example.test/moved": document(incoming("second.example.test")),
    }
    told = look_up()
    assert why in told and "Found second.example.test" in told


def test_an_untrusted_or_trickling_answer_is_not_taken(look_up, internet, monkeypatch):
    monkeypatch.setattr(autoconfig, "DEADLINE_SECONDS", 0.4)
    over = threading.Event()
    internet.pages = {OWN: document(incoming()), WELL_KNOWN: iter(lambda: b"" if over.wait(0.05) else b" ", b"")}
    internet.untrusted.add("autoconfig.example.test")
    told = look_up()
    over.set()
    assert [part in told for part in ("not trusted", "no answer in time", "needs --host")] == [True] * 3


@pytest.mark.parametrize(
    ("address", "switch"), [(ADDRESS, "--no-lookup"), (ADDRESS, "-v"), ("ann@a/b.test", "--lookup")]
)
def test_nobody_is_asked_if_it_is_off_as_in_all_other_tests_or_the_domain_is_none(look_up, internet, address, switch):
    assert ("needs --host" in look_up(address, switch), internet.asked) == (True, [])


def test_a_domain_is_asked_for_and_shown_in_ascii(look_up, internet):
    internet.pages[ISPDB + "xn--bro-hoa.test"] = document(incoming("imap.%EMAILDOMAIN%", user="%EMAILADDRESS%"))
    assert "Found imap.xn--bro-hoa.test:993 with TLS, to sign in as ann@Büro.test" in look_up("ann@Büro.test")


def test_a_confirmed_server_is_set_up_once(configure, internet, user, ours):
    internet.pages[OWN] = document(incoming("localhost", user.server.plain_port, "STARTTLS"))
    mine = configure("")
    assert [answering(mine, [""], "setup", *ours).code for _ in range(2)] == [0, 0]
    [(name, account)] = load_config(mine.options[1]).accounts.items()
    assert (name, account.user, account.starttls, mine.sync()["folders"]) == ("example", user.name, True, 1)


def test_no_password_goes_to_a_server_that_was_not_confirmed(configure, internet, user, proxy, ours):
    internet.records["SRV _imaps._tcp.example.test"] = [f"0 0 {proxy.port} localhost."]
    mine, ours = configure(""), [*ours, "--user", user.name]
    unseen = mine.run("setup", *ours)
    # Enter alone declines it.
    declined = answering(mine, ["", "127.0.0.1"], "setup", *ours, "--port", user.server.tls_port)
    assert (unseen.code, declined.code, proxy.commands) == (2, 0, [])
    assert configure("").run("setup", *ours, *shlex.split(unseen.err.rpartition("add: ")[2])).code == 0
    assert answering(configure(""), ["y"], "setup", *ours).code == 0
    assert len(proxy.sent(b"LOGIN")) == 2


def test_tls_goes_before_starttls_and_spelling_does_not_matter():
    servers = incoming(port=143, security="STARTTLS"), incoming("\n IMAP.Example.test. ", " 993\n", "ssl", kind="IMAP")
    content = b"\r\n" + document(*servers).replace(b"<clientConfig", b'<clientConfig xmlns="urn:mail"')
    assert autoconfig.read_autoconfig(content, ADDRESS) == Server("imap.example.test", 993, False, "ann")


@settings(max_examples=50)
@given(st.text("a.-:/ 09\n\t\x9b\u202eäа%", max_size=8), st.sampled_from(["host", "port", "security", "user"]))
def test_whatever_a_field_holds_the_result_is_harmless(text, field):
    with suppress(NoAnswer):
        server = autoconfig.read_autoconfig(document(incoming(**{field: text})), ADDRESS)
        assert (server.host.isascii(), " " in server.host, 0 < server.port < 65536) == (True, False, True)
        assert f"{server} {server.user}".isprintable()
