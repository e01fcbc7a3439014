"""What is read in a reply to a digest."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailaudit.digest.content import Digest, ReturnPath
from mailaudit.digest.replies.orders import orders_in, plain
from mailaudit.digest.replies.reading import read_reply
from mailaudit.findings.finding import Finding, Verdict
from mailaudit.mail.digest_secret import hashed
from mailaudit.mail.message import Envelope
from mailaudit.model.suggestion import Reason
from mailaudit.plans.moved import Moved
from support.clients import CLIENTS, ME, gmail, k9, tapped

SECRET = "mailaudit-" + "5a" * 12
# Its subjects read as orders.
SLY = Envelope("ab" * 16, subject="move 1")
DIGEST = Digest(
    "work",
    [[Finding(SLY, "Choir", Verdict.MISFILED, "Tax", 1, 0, 0.9, Reason(("keep 1",)))]],
    filed=[Moved(SLY, "INBOX", "undo", 1)],
    back=ReturnPath(SECRET, ME),
).as_mail("", "", datetime(2026, 12, 26, tzinfo=UTC))


def understood(line):
    return [
        " ".join([order.verb, *order.items]) + f" > {order.folder}" * bool(order.folder)
        for order in orders_in(plain(line))
    ]


@pytest.mark.parametrize(
    ("line", "orders"),
    [
        ("Move 1.", ["move 1"]),
        ("KEEP\xa0#2, 3 and 05!", ["keep 2 3 5"]),
        ("move1", ["move 1"]),
        ("\u200eＭｏｖｅ　１", ["move 1"]),
        ("Please move 1–3, thanks", ["move 1 2 3"]),
        ("Move two. Keep three", ["move 2", "keep 3"]),
        ("move 3 to Money/Tax and keep 4", ["move 3 > Money/Tax", "keep 4"]),
        ("move 3 to To keep", ["move 3 > To keep"]),
        ("move 3 to 2024", ["move 3 > 2024"]),
        ("mailaudit keep 3FA9C1D07B42", ["keep 3fa9c1d07b42"]),
        ("move 012345678901", ["move 012345678901"]),
        ("“Undo”", ["undo"]),
        ("undo filed", ["undo filed"]),
        *((line, []) for line in ("move", "don't move 1", "move 1?", "move 1 later", "moved 1", "move 3-1")),
        *((line, []) for line in ("keep 1 to Tax", "move all but 3", "move 1, not 2", "do not undo", "move 1.5x")),
    ],
)
def test_a_line_is_understood_wholly_or_not_at_all(line, orders):
    assert understood(line) == orders


@given(st.lists(st.sampled_from([*"1 ,.-#İı٣²", "move", "Keep", "undo", "to", "and", "all", "fıled", "ſix", "beef"])))
def test_no_line_makes_it_fail(words):
    assert all(order.items or order.verb == "undo" for order in orders_in(plain("".join(words))))


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("typed", [["Move 2.", "Keep 3", "what is this"], []])
def test_only_what_was_typed_is_read(client, typed):
    reply = read_reply(client(DIGEST, "\n".join(typed)).as_bytes())
    assert reply.secrets == [hashed(SECRET)]
    assert [line for line in reply.lines if typed or orders_in(line)] == typed


def test_a_signature_is_not_read_but_a_misspelt_order_is_kept_to_be_reported():
    typed = "Hi,\n\nmove 1\nto Tax\n\nmvoe 2\n\nAnn Example\nann@example.org\n\nBest regards\nkeep 3"
    assert read_reply(k9(DIGEST, typed).as_bytes()).lines == ["move 1 to Tax", "mvoe 2"]


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize(
    "signature",
    [
        "Ann",
        "Thanks a lot!\nAnn",
        "Thank you, Ann",
        "- Ann",
        "Mit freundlichen Grüßen\nDr. Jörg van der Berg",
        "Ann Example\nHead of Sales | Acme Ltd.\n12 High Street, Suite 3\nTel: +44 20 7946 0000\nwww.acme.example",
        "Ann Love\nWe move mountains\n\nThis email is confidential. If you are\nnot the recipient, do not keep it.",
        "ann@example.org",
        "This message is confidential, and not to be passed on.",
    ],
)
def test_a_signature_straight_under_an_order_is_passed_over(client, signature):
    reply = read_reply(client(DIGEST, f"Good morning,\nmove all\n{signature}").as_bytes())
    assert (reply.lines, reply.afterthoughts) == (["move all"], [])


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize(
    "limit",
    [
        "Except Acme",
        "\nThe invoice belongs where it is.",
        "\nAußer Rechnung",
        "Thanks, but not 2",
        "Thanks\nthe invoice is fine as it is",
        "Leave these:\nAcme",
        "Item 2",
        "Tomorrow",
        "請求書以外",
        "-- except 2",
        "not before 2027-01-04 10:00",
        "Ann Example\noh, and not 2",
        "\nSent from my iPhone\nkeep 2",
        "-- \nAnn\n\nP.S. The invoice is fine",
    ],
)
def test_a_line_that_might_limit_an_order_is_never_passed_over(client, limit):
    reply = read_reply(client(DIGEST, f"move all\n{limit}").as_bytes())
    assert reply.lines[1:] or reply.afterthoughts


@pytest.mark.parametrize(
    ("text", "subtype"),
    [
        ("move all\n\n> 2. Invoice\nnot this one\n> 3. Choir", "plain"),
        ("move all<blockquote>2. Invoice</blockquote>not this one<blockquote>3. Choir</blockquote>", "html"),
    ],
)
def test_a_remark_inside_the_quotation_is_noticed(text, subtype):
    message = k9(DIGEST, "")
    message.set_content(text, subtype=subtype)
    reply = read_reply(message.as_bytes())
    assert (reply.lines, reply.afterthoughts) == (["move all"], ["not this one"])


def test_a_link_prepares_a_reply_to_the_owner():
    message = tapped(DIGEST, "Other", typed="Tax")
    reply = read_reply(message.as_bytes())
    assert (message["To"], reply.secrets, reply.lines) == (ME, [hashed(SECRET)], ["move 1 to Tax"])


@pytest.mark.parametrize(
    "message",
    [
        gmail(DIGEST, "move 1", "Fwd:"),
        gmail(DIGEST, "move 1", "WG:"),
        gmail(DIGEST, "move 1\n\n---------- Forwarded message ---------", "Προώθ:"),
        gmail(DIGEST, "move 1", "Automatic reply:"),
        gmail(DIGEST, "move 1", Auto_Submitted="auto-replied"),
        gmail(DIGEST, "move 1", Precedence="bulk"),
    ],
)
def test_forwards_and_automatic_replies_are_no_replies(message):
    assert read_reply(message.as_bytes()) is None
