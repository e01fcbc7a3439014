"""What tells mail apart that came through an alias or a relay, or is full of tracking links."""

import pytest

from mailaudit.mail.digest_secret import new_secret
from mailaudit.mail.links import without_tracking
from mailaudit.mail.reader import read_message
from mailaudit.store.account import open_account
from support.mail import deliver

ANN = "ann.lee@mail.example.net"


def envelope(headers):
    return read_message(f"{headers}\n\ntext".encode()).envelope


@pytest.mark.parametrize(
    ("headers", "delivered_to"),
    [
        ("Delivered-To: me@example.org\nX-Original-To: <Golf@Example.org>", "golf@example.org me@example.org"),
        ("Delivered-To: me@example.org\nReceived: by x\nDelivered-To: a@example.com", "me@example.org a@example.com"),
        ("Envelope-to: a@example.org,\n b@example.org\nX-Delivered-To: a@example.org", "a@example.org b@example.org"),
        ("Original-Recipient: rfc822;golf@example.org", "golf@example.org"),
        ("X-Apparently-To: golf@example.org; Mon, 1 Jan 2024 02:00:00 +0000", "golf@example.org"),
        ("X-MS-Exchange-ForwardingLoop: golf@example.org;0a1b2c3d-0000", "golf@example.org"),
        ("X-SimpleLogin-Envelope-To: golf.x1@example.com", "golf.x1@example.com"),
        ("X-ICLOUD-HME: p=golf_0x@icloud.com; d=; f=me@example.org; r=to; s=ann@example.net", "golf_0x@icloud.com"),
        ("Delivered-To: me+golf@example.org", "me+golf@example.org"),
        ("Delivered-To: me+9f86d081884c7d659a2f@example.org", "me@example.org"),
        ("Delivered-To: SRS0=x1Yz=AB=example.org=me@example.com", "me@example.org"),
        ("Delivered-To: mailing list choir@example.org\nDelivered-To: <me>\nX-Forwarded-For: 192.0.2.1", ""),
        ("\n".join(f"Delivered-To: {n}@b.org" for n in range(5000)), "0@b.org 1@b.org 2@b.org 3@b.org"),
        ("Subject: x\n\nDelivered-To: quoted@example.org", ""),
    ],
    ids=lambda value: value[:40],
)
def test_the_addresses_that_mail_was_delivered_to(headers, delivered_to):
    assert envelope(headers).delivered_to == tuple(delivered_to.split())


@pytest.mark.parametrize(
    ("headers", "reply_to"),
    [
        ('Reply-To: "Lee, Bo" <Bo@Example.org>, cy@example.org', "bo@example.org"),
        ("Reply-To: Ann <ANN@example.net>", ""),
        ("Reply-To: nobody", ""),
        ("Reply-To: bo_at_example.org_me@duck.com", "bo@example.org"),
        ("Reply-To: x7@example.com\nX-AnonAddy-Original-Reply-To-Header: Bo <bo@example.org>", "bo@example.org"),
    ],
)
def test_where_replies_go(headers, reply_to):
    assert envelope(f"From: ann@example.net\n{headers}").reply_to == reply_to


@pytest.mark.parametrize(
    "headers",
    [
        f"From: Ann <x7k@example.com>\nX-SimpleLogin-Original-From: Ann <{ANN.upper()}>",
        f"From: x7k@example.com\nX-AnonAddy-Original-Sender: {ANN}",
        f"From: x7k@duck.com\nDuck-Original-From: Ann <{ANN}>",
        f"From: x7k@icloud.com\nX-ICLOUD-HME: p=golf@icloud.com; d=; f=me@example.org; r=to;\n s={ANN}",
        f"From: Ann <no-reply@example.com>\nX-Original-From: {ANN}",
        'From: "Ann - ann.lee at mail.example.net" <x7k@simplelogin.co>',
        'From: "ann.lee(a)mail.example.net" <x7k@example.com>\nX-SimpleLogin-Type: Forward',
        'From: "ann.lee at mail.example.net" <ann_lee_at_mail_example_net_qwerty@example.com>',
        f'From: "{ANN} [via Relay]" <x7k@mozmail.com>',
        f'From: "Ann <{ANN}> [via Relay]" <replies@example.com>',
        f"From: \"Ann '{ANN}' via 33Mail\" <sender@example.com>",
        f'From: "Ann at {ANN}" <forwarder@example.com>\nReply-To: {ANN}',
        "From: golf+ann.lee=mail.example.net@example.com\nTo: golf@example.com",
        "From: golf@example.com\nTo: golf@example.com\nReply-To: golf+ann.lee=mail.example.net@example.com",
        "From: ann.lee_at_mail.example.net_my_name@duck.com",
        "From: ann_lee_at_mail_example_net_qwerty@simplelogin.co",
        "From: ann_lee_at_mail_example_net_bcdfghjkmn_0a1b2c3d@privaterelay.appleid.com",
        "From: SRS0=x1Yz=AB=mail.example.net=ann.lee@example.com",
        "From: SRS1=q2=example.org==x1Yz=AB=mail.example.net=ann.lee@example.com",
        "From: me+SRS=x1Yz=AB=mail.example.net=ann.lee@example.com",
        f"From: {ANN}.INVALID\nList-Id: <choir.example.org>",
        "From: Ann via Choir <choir_at_example.org_me@duck.com>\nList-Id: <choir.example.org>\n"
        "Reply-To: ann.lee_at_mail.example.net_me@duck.com",
    ],
)
def test_a_sender_is_the_same_person_through_a_relay(headers):
    relayed = envelope(headers)
    assert (relayed.person, relayed.reply_to) == (ANN, "")
    assert relayed.sender != ANN


@pytest.mark.parametrize("address", ["c..hall@example.com", "taro.@docomo.example", "a...b.@docomo.example"])
def test_an_address_with_a_stray_dot_is_an_address(address):
    read = envelope(f"From: Dr. Hall... <{address}>\nCc: {ANN}, {address}")
    assert (read.sender, read.sender_name, read.recipients[-2:]) == (address, "Dr. Hall...", (ANN, address))


@pytest.mark.parametrize(
    "headers",
    [
        'From: "service@bank.example" <stranger@example.com>',
        'From: "Meet us at shop.example" <news@shop.example>',
        'From: "Meet us at shop.example" <x7k@icloud.com>',
        "From: women_at_work_uk_team@example.com",
        "From: cat_at_home@icloud.com",
        "From: bounce+me=example.org@example.com\nTo: me@example.org",
        "From: ann@example.net\nX-SimpleLogin-Original-From: ann@example.net",
        "From: Ann via Drive <share@example.com>\nReply-To: ann@example.net",
    ],
)
def test_what_only_looks_like_a_relay_names_no_writer(headers):
    assert envelope(headers).writer == ""


def test_the_secret_of_a_digest_is_in_no_address():
    secret = new_secret()
    for name in ("Reply-To", "Delivered-To", "X-Original-From"):
        read = repr(envelope(f"From: ann@example.net\n{name}: {secret}@example.org"))
        assert secret not in read
        assert "@example.org" in read


def test_a_sync_stores_them(local, mail):
    message = b"From: a@b.org\nReply-To: c@b.org\nX-Original-To: d@b.org\nDelivered-To: e@b.org\n\ntext"
    deliver(mail / "Home", message)
    local.sync()
    with open_account(local.state, str(mail.resolve())) as store:
        stored = store.messages.named(read_message(message).envelope.fingerprint)
    assert (stored.delivered_to, stored.reply_to) == (("d@b.org", "e@b.org"), "c@b.org")


TOKEN = "aZ3kQ9xLm2Pv7RtY0bNc5WdE8fGh1JsU4oIq6"
SAFE = "https://eur01.safelinks.protection.outlook.com/?url="


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("See https://forge.example/acme/anvil/issues/17#note_4.", "See forge.example/acme/anvil/issues."),
        (f"Shop ( HTTPS://WWW.Shop.example:443/Garden?id={TOKEN}&a[0]=x ) now", "Shop ( shop.example/Garden ) now"),
        (f"[Bill](https://a.example/c/{TOKEN}/bill)due", "[Bill](a.example/c/bill)due"),
        ("www.a.example/2024-spring-sale/3f2504e0-4f89-11d3-face-0305e82c3301", "a.example/spring-sale"),
        ("http://a.example/news/0219.html http://a.example/go.php?to=7", "a.example/news a.example/go"),
        ("https://ann:secret@a.example/Gr%C3%BC%C3%9Fe/xKqZwTrB/qzxkwvbt", "a.example/Grüße"),
        (f"<{SAFE}https%3A%2F%2Fa.example%2Fjobs%3Fid%3D7&data=05%7C{TOKEN}&reserved=0>", "<a.example/jobs>"),
        (f"{SAFE}https%3A%2F%2Fgoogle.com%2Furl%3Fq%3Dhttps%253A%252F%252Fa.example%252Fjobs&d=1", "a.example/jobs"),
        (f"https://urldefense.com/v3/__https://a.example/jobs__;!!{TOKEN}$", "a.example/jobs"),
        ("https://urldefense.proofpoint.com/v2/url?u=https-3A__a.example_new-2Djobs&d=Dw", "a.example/new-jobs"),
        (f"https://x.awstrack.me/L0/https:%2F%2Fa.example%2Fjobs/1/{TOKEN}", "a.example/jobs"),
        ("Go <https://a.example/jo\nbs?x=abc\ndef> now", "Go <a.example/jobs> now"),
        (f"> https://a.example/jobs?x={TOKEN}\n> {TOKEN * 2}\n> z&y=0 Thanks", "> a.example/jobs Thanks"),
        (f"https://a.example/?x={TOKEN * 2}\nKitchen\n4417", "a.example\nKitchen\n4417"),
        (f"https://a.example/?x={TOKEN * 2}\nhttps://b.example/?y=1", "a.example\nb.example"),
        ("https://a.example/jobs\nAB12345678", "a.example/jobs\nAB12345678"),
        ("詳細はhttps://a.example/?x=1をご覧ください", "詳細はa.exampleをご覧ください"),
        (f"<mailto:leave@a.example?subject={TOKEN}>", "<mailto:leave@a.example>"),
        ("Awww.nice, card 4417? a=b http://", "Awww.nice, card 4417? a=b http://"),
    ],
)
def test_a_link_keeps_what_a_person_reads_in_it(written, read):
    assert without_tracking(written) == read
