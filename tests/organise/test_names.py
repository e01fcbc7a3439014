"""The names of proposed folders."""

import pytest

from mailaudit.mail.message import Envelope, Message
from mailaudit.proposer.naming import Naming
from mailaudit.proposer.proposer import name_groups
from mailaudit.proposer.tree import Tree

ME = "robin.hale@tansy.example"


def letter(subject, sender, text="", name="", to=ME, **more):
    return Message(Envelope("", subject=subject, sender=sender, sender_name=name, recipients=(to,), **more), text)


OTHERS = [letter(f"Note {at}", f"colleague{at}@tansy.example") for at in range(10)]


def tree(*topics):
    return Tree(topics, lambda path: True)


def names(*groups, topics=(), **options):
    return [path for path, _, _ in name_groups(groups, OTHERS, tree(*topics), **options)]


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("Invoices", "Invoice"),
        ("Receipts", "Invoice"),
        ("Policy", "Policies"),
        ("Taxes", "Money/Tax"),
        ("Acme Corp.", "Clients/Acme"),
        ("Acme", "01 ACME GmbH"),
        ("Harbour Bank", "harbourbank"),
        ("Café Zoë", "cafe_zoe"),
        ("Ada Byrne", "Byrne, Ada"),
        ("Falcon", "Project Falcon"),
    ],
)
def test_a_near_twin_means_the_folder_that_exists(name, folder):
    assert tree(folder, "Other").path_for(Naming(None, name, "")) == folder


@pytest.mark.parametrize(
    ("name", "folder"),
    [("Receipts", "Bill"), ("Jane", "Jan"), ("News", "New"), ("Flat 12", "Flat 14"), ("ILUG-Social", "ILUG")],
)
def test_a_like_name_is_no_twin(name, folder):
    assert tree(folder, "Other").path_for(Naming(None, name, "")) == name


def test_of_two_twins_that_exist_each_keeps_its_name():
    both = tree("Invoice", "Work/Invoices")
    assert [both.path_for(Naming(None, name, "")) for name in ("Invoice", "Invoices")] == ["Invoice", "Work/Invoices"]


@pytest.mark.parametrize(
    ("path", "group"),
    [
        ("Lists/bee-keepers", [letter("Re: Hives", "ada@example.net", list_id="bee-keepers.example.net")]),
        ("Receipts", [letter("Your order 12", "orders@shop.example", "Total: €12.50")]),
        ("Newsletters/Garden Post", [letter("Sowing", "news@gardenpost.example", "Unsubscribe", "Garden Post")]),
        ("Datek", [letter("Execution Report Posted", "mailbot@datek.example")] * 5),
        ("People/Ada Byrne", [letter("the bill passes its reading", "ada.byrne@tansy.example")] * 3),
        ("People/Ada Byrne", [letter("Hello", ME, to="ada.byrne@gmail.com")]),
        ("People/Ada Byrne", [letter("Hello", "ab77@gmail.com", 'From: "Ada Byrne" <ab77@gmail.com>')]),
        ("People/Ada Byrne", [letter("Hello", "", name="Ada Byrne")]),
        ("Orlop", [letter("Hello", "jk@orlop.example")]),
        ("Falcon", [letter(f"Falcon: {what}", f"{what}@tansy.example") for what in ("costs", "dates", "risks")]),
    ],
)
def test_a_group_is_named_as_a_person_would(path, group):
    assert names(group) == [path]


def test_a_mixed_group_is_named_for_its_main_sender_only_as_a_last_resort():
    group = [letter(f"Tansy {at}", f"{who}.byrne@tansy.example") for at, who in enumerate(["ada", *"bcdefgh", "ada"])]
    assert (names(group), names(group, insist=False)) == (["People/Ada Byrne"], [])


@pytest.mark.parametrize("owner", ["robin.halewood", "rhalewood", "rhalewoo"])
@pytest.mark.parametrize(
    ("phrase", "expected"), [("Halewood", []), ("Robin Halewood", []), ("Ada Halewood", ["Ada Halewood"])]
)
def test_no_folder_is_named_after_its_owner(owner, phrase, expected):
    group = [letter(f"{phrase}: {at}", f"clerk{at}@tansy.example", to=f"{owner}@tansy.example") for at in range(12)]
    assert names(group, insist=False) == expected


def test_no_name_is_the_twin_of_a_folder_or_of_another_proposal():
    first, second = (
        [letter(f"{firm}: {at}", f"{who}.byrne@tansy.example") for at in range(3)]
        for firm, who in (("Acme Corp", "ada"), ("Acme", "bram"))
    )
    assert names(first, second) == ["Acme Corp", "People/Bram Byrne"]
    assert names(first, topics=["Clients/Acme", "Home"]) == ["People/Ada Byrne"]
