"""What the owner of a small fictional mailbox does with mailaudit before its state is frozen."""

from dataclasses import replace

from mailaudit.demo.mailbox import generate
from support.mail import raw

HARBOUR, KESTREL, TAX, BANK = "Clients/Harbour Books", "Clients/Kestrel Cycles", "Money/Tax", "Money/Bank"
# One message of the first folder is dropped in the second.
SLIPS = {
    "keep": (TAX, "Travel"),
    "keep, then a rename": ("Travel", "Choir"),
    "keep --sender": ("School", HARBOUR),
    "keep --pair": (KESTREL, "Home"),
    "keep --folders": (BANK, "School"),
    "moved to a third folder": ("Choir", TAX),
    "moved and moved back": (HARBOUR, BANK),
    "moved to the suggested folder": ("Home", "Travel"),
    "undone": ("Travel", KESTREL),
    "earlier batch": ("School", TAX),
    "last batch, first": ("Choir", KESTREL),
    "last batch, second": (HARBOUR, "School"),
    "open": (BANK, HARBOUR),
}
# These arrive after the answers, so that nothing but the rule can cover them.
LATER_SLIPS = {"the same sender": ("School", HARBOUR), "the same pair": ("Home", KESTREL)}
ANSWERED = [
    *(name for name in SLIPS if name.startswith("keep")),
    "moved to a third folder",
    "moved and moved back",
    *LATER_SLIPS,
]
KEPT_SENDER = b"office@fernhill.example"
ORGANISED = "Home"
NEWSLETTER = "Lantern Museum <news@lanternmuseum.example>"


def newsletter(number):
    text = (
        f"The lantern museum opens gallery {number}. Members visit the exhibition free, with guided torchlight tours."
    )
    headers = {"Message_ID": f"<issue{number}@lanternmuseum.example>"}
    return raw(f"Museum newsletter {number}", text, NEWSLETTER, 1_760_000_000 + number * 200_000, **headers)


def _mailbox():
    """The letters that are there from the start, and all slips by name."""
    letters, slips = [letter for letter in generate() if not letter.home], {}
    for name, (home, wrong) in (SLIPS | LATER_SLIPS).items():
        fitting = [letter for letter in letters if letter.folder == home and letter.alone and letter.fault == "ok"]
        fitting = [letter for letter in fitting if KEPT_SENDER in letter.raw or "sender" not in name]
        # Far apart in time, or two slips of a kind would vouch for each other.
        letters.remove(letter := fitting[-1 if name in LATER_SLIPS else 0])
        slips[name] = replace(letter, folder=wrong, home=home)
    return letters + [slips[name] for name in SLIPS], slips


def live(release, user):
    """Returns what the release answered in the end."""
    letters, slips = _mailbox()
    user.add_letters(letters)
    user.add("School", *map(newsletter, range(1, 9)))
    reported = {row["message_id"]: row["id"] for row in release.rows("audit")}
    ids = {name: reported[slips[name].message_id] for name in SLIPS}
    refiled = [f"issue{number}@lanternmuseum.example" for number in (1, 2, 3)]
    assert reported.keys().isdisjoint(refiled)

    def by_hand(message_id, source, target):
        user.move(source, target, "HEADER", "Message-ID", message_id)
        release.sync()

    release.rows("keep", ids["keep"], ids["keep, then a rename"])
    release.rows("keep", ids["keep --sender"], "--sender")
    release.rows("keep", ids["keep --pair"], "--pair")
    release.rows("keep", "--folders", *SLIPS["keep --folders"])
    by_hand(slips["moved to the suggested folder"].message_id, "Travel", "Home")
    by_hand(slips["moved to a third folder"].message_id, TAX, "Travel")
    by_hand(slips["moved and moved back"].message_id, BANK, HARBOUR)
    by_hand(slips["moved and moved back"].message_id, HARBOUR, BANK)
    for message_id in refiled:
        by_hand(message_id, "School", "Home")
    user.rename("Choir", "Chœur")
    user.add_letters([slips[name] for name in LATER_SLIPS])
    release.rows("audit")

    release.rows("move", ids["earlier batch"])
    release.rows("move", ids["undone"])
    release.rows("undo")
    release.rows("move", ids["last batch, first"], ids["last batch, second"])
    [digest] = release.rows("digest")
    assert digest["delivered"] and not digest["waiting"]
    [pairing] = release.rows("pair", "--name", "Frozen")

    verdicts = {row["message_id"]: row for row in release.rows("audit", "--all")}
    still_open = {"undone", "open"}
    assert {name for name, item in slips.items() if verdicts[item.message_id]["verdict"] != "ok"} == still_open
    release.sync()
    return {
        "keep --list": release.rows("keep", "--list"),
        "undo --list": release.rows("undo", "--list"),
        "pair --list": release.rows("pair", "--list"),
        "token": pairing["token"],
        "findings": release.rows("audit"),
        "advice": release.rows("advice"),
        "status": release.status(),
        "folders": {row["id"]: row["folder"] for row in verdicts.values()},
        "out of place, but answered": {name: verdicts[slips[name].message_id]["id"] for name in ANSWERED},
        "refiled": {"target": "Home", "the next of its kind": newsletter(9).decode()},
    }


def edit_a_plan(release):
    """A plan to organise, with an edit of each kind. Returns the ids that are to move, by their new folder."""
    first, second, third, *_ = sorted(release.rows("organise", ORGANISED), key=lambda row: -len(row["messages"]))
    unticked = first["messages"][0]["id"]
    edits = ("--rename", f"{first['number']}=Edited/Näme", "--drop", third["number"], "--untick", unticked)
    rows = release.rows("organise", ORGANISED, *edits)
    proposals = {row["name"]: sorted(message["id"] for message in row["messages"]) for row in rows}
    assert third["name"] not in proposals and second["name"] in proposals and unticked not in proposals["Edited/Näme"]
    return {"folder": ORGANISED, "proposals": proposals}
