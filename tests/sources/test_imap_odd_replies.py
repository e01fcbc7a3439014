"""One odd reply, message or folder never stops an account."""

import random
import re
import shutil

import pytest

from support.mail import letter, raw
from support.proxy import Cut

ODD = [b"NIL", b"()", b"(NIL NIL)", b"(", b")", b"[", b'"', b'""', b"", b"0", b"-1", b"9" * 30, b"\xff\0", b"(" * 2000]
TOKEN = re.compile(rb'"[^"]*"|\([^()]*\)|[^ ()\r\n]+')


def large(subject):
    message = letter(subject)
    message.add_attachment(bytes(50_000), "application", "zip", filename="a.zip")
    return message.as_bytes()


def mangled(response, chance):
    """Never so that the client waits for more, which would only take time."""
    head, end, rest = response.partition(b"\r\n")
    if not head.startswith(b"*"):
        return chance.choice([re.sub(rb" OK ", verdict, response, count=1) for verdict in (b" NO ", b" BAD ")])
    way = chance.randrange(10)
    if way == 0:
        raise Cut(response[: chance.randrange(len(response))])
    if way == 1:
        return chance.choice([b"", response * 2, b"nonsense\r\n" + response])
    token = chance.choice(list(TOKEN.finditer(head)))
    return head[: token.start()] + chance.choice(ODD) + head[token.end() :] + end + rest


def test_mangled_replies_about_one_folder_spare_the_others_and_heal(remote, user, proxy, examples):
    user.add("A", raw("a"))
    user.add("Odd", raw("small"), large("large"))
    user.add("Z", raw("z"))
    for seed in range(examples):
        chance, is_open = random.Random(seed), False
        about = [b"STATUS", b"EXAMINE", b"SEARCH", b"RFC822.SIZE", b"BODYSTRUCTURE", b"BODY.PEEK[", b"LIST", b""][
            seed % 8
        ]

        def rewrite(command, response, chance=chance, about=about):
            nonlocal is_open
            if command.startswith(b"EXAMINE"):
                is_open = b"Odd" in command
            is_about_it = b"Odd" in command + response[:60] or (is_open and command.startswith(b"UID"))
            if is_about_it and about in command and chance.random() < 0.5:
                return (
                    response.replace(b"Odd", b"Odd" + chance.choice(ODD))
                    if b"LIST" in command
                    else mangled(response, chance)
                )
            return response

        shutil.rmtree(remote.state, ignore_errors=True)
        proxy.rewrite = rewrite
        outcome = remote.run("sync")
        mirror = remote.mirror()
        assert (outcome.code in (0, 1), mirror["A"], mirror["Z"]) == (True, ["a"], ["z"]), (seed, outcome.err)
        assert remote.status()["last_sync"], (seed, outcome.err)
        proxy.reset()
        remote.sync()
        assert remote.mirror() == {"INBOX": [], "A": ["a"], "Odd": ["large", "small"], "Z": ["z"]}, seed


@pytest.mark.parametrize(
    "last_words", [b"* BYE Internal error\r\n", b"* 3 FETCH (UID 3 BODY[]<0> {2}\r\ntoo\r\nlong)\r\n"]
)
def test_a_message_that_breaks_the_connection_is_passed_over(remote, user, proxy, last_words):
    user.add("A", *(raw(f"m{number}") for number in range(1, 5)))

    def break_at_the_third(tag, command):
        if re.match(rb"UID FETCH [\d,]*3\b.*BODY\.PEEK\[\]", command):
            raise Cut(last_words)

    proxy.answer = break_at_the_third
    assert [(synced["fetched"], synced["unavailable"]) for synced in (remote.sync(), remote.sync())] == [(3, 1), (0, 1)]


def test_a_folder_that_opens_empty_against_its_status_is_opened_again(remote, user, proxy):
    user.add("A", raw("a"))
    proxy.rewrite = lambda command, response: response.replace(b"* 1 EXISTS", b"* 0 EXISTS")
    assert remote.sync()["fetched"] == 0
    proxy.reset()
    assert remote.sync()["fetched"] == 1


def test_a_folder_that_breaks_the_connection_is_named(remote, user, proxy):
    for name in "AB":
        user.add(name, raw(name))
    proxy.cut_at(b'EXAMINE "A"', carried_out=False)
    outcome = remote.run("sync")
    assert (outcome.code, "the folder A" in outcome.err, remote.mirror()["B"]) == (1, True, ["B"])


@pytest.mark.parametrize("reply", [b'(("" "/" "X-PARAM" ("a"))) NIL NIL', b"((NIL NIL))", b"[", b""])
def test_an_odd_namespace_is_done_without(remote, user, proxy, reply):
    proxy.rewrite = lambda command, response: re.sub(rb"(\* NAMESPACE ).*\r", rb"\1%s\r" % reply, response)
    assert remote.sync()["folders"] == 1
