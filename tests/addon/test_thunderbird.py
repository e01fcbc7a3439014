"""The add-on in real Thunderbird, with the real daemon, on a Dovecot with the INBOX. prefix and one without."""

import json
import re
import time
import zipfile
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import pytest

from mailaudit.admin.addon import addon_directory, pack_addon
from mailaudit.demo.mailbox import generate
from support.browser import places_of
from support.command import mailaudit
from support.dovecot import Dovecot
from support.mail import raw
from support.running import bridged, configurer
from support.server import is_listening, wait_until
from support.thunderbird import Thunderbird

# Thunderbird itself cannot move mail to a folder with ">" in its name.
RENAMED = {
    "Money/Bank": "Büro/Rechnungen 2024",
    "Clients/Harbour Books": "Harbour/Misc",
    "Clients/Kestrel Cycles": "Kestrel/Misc",
    "Choir": "<b Choir",
}


def titled(letter, subject):
    return re.sub(rb"Subject: (Re: )?", f"Subject: {subject} ".encode(), letter.raw, count=1)


@contextmanager
def new_desk(directory, letters, prefix="", *, is_on_disk=False):
    with Dovecot(prefix=prefix) as server:
        user = server.new_user()
        # The inbox has a backlog: old mail whose like is filed. That must not keep the model from being sure.
        unfiled = [letter for letter in generate(seed=2) if letter.fault == "ok" and letter.alone]
        backlog = [replace(letter, folder="INBOX") for letter in unfiled[:: len(unfiled) // 24]]
        renamed = [replace(letter, folder=RENAMED.get(letter.folder, letter.folder)) for letter in letters]
        user.add_letters(renamed + backlog)
        with user.client() as client:
            # Thunderbird looks into folders with unread mail by itself.
            for name in {folder for folder, _ in places_of(user)}:
                client.select_folder(user.box(name))
                client.add_flags(client.search(), [b"\\Seen"])
        account = f'[accounts.work]\nmailbox = "{server.home(user)}"\n' if is_on_disk else user.section(directory)
        with (
            bridged(configurer(directory), account) as (mine, client),
            Thunderbird(directory / "tb", user, pack_addon(mine.pairing["port"])) as bird,
            ExitStack() as daemons,
        ):
            bird.pair(mine.pairing["code"])
            yield Desk(bird, user, mine, client, "INBOX/" if prefix else "", daemons)


@pytest.fixture(scope="module")
def plain(letters, tmp_path_factory):
    with new_desk(tmp_path_factory.mktemp("plain"), letters) as desk:
        yield desk


@pytest.fixture(scope="module")
def prefixed(letters, tmp_path_factory):
    with new_desk(tmp_path_factory.mktemp("prefixed"), letters, "INBOX.") as desk:
        yield desk


@pytest.fixture
def desk(request):
    """Starting Thunderbird and a daemon takes longer than most tests, so those on one kind of server share them."""
    desk = request.getfixturevalue(request.param)
    desk.tidy_up()
    return desk


class Desk:
    def __init__(self, bird, user, mine, client, prefix, daemons):
        self.bird, self.user, self.mine, self.client, self.prefix = bird, user, mine, client, prefix
        self._new = [letter for letter in reversed(generate(seed=1)) if letter.fault == "ok" and letter.alone]
        self._daemons = daemons

    def tidy_up(self):
        """After another test, which may have stopped the daemon, or left a popup or a tab open."""
        if self.mine.process.poll() is not None:
            self.mine.process = self._daemons.enter_context(self.mine.daemon())
            wait_until(lambda: is_listening(self.client.base_url.port), "the bridge listens")
        self.client.post("sync?wait=true").raise_for_status()
        self.bird.xdotool("key", "Escape", "Escape")
        self.bird.chrome(
            "tabmail.closeOtherTabs(0); for (const alert of Services.wm.getEnumerator('alert:alert')) alert.close()"
        )

    def arrive(self, kind, Message_ID=None):
        """New mail of that kind in the inbox. Returns its subject."""
        letter = self._new.pop(next(at for at, letter in enumerate(self._new) if letter.folder == kind))
        data = titled(letter, f"No{len(self._new)}")
        self.user.add(
            "INBOX", data.replace(f"<{letter.message_id}>".encode(), Message_ID.encode()) if Message_ID else data
        )
        return re.search(rb"Subject: (.*)", data)[1].decode()

    def wait_in(self, folder, text):
        def holders():
            return [name for name, head in places_of(self.user, "UNDELETED").elements() if text.encode() in head]

        wait_until(lambda: holders() == [folder], f"{text} is in {folder}", 30)

    def findings(self):
        return self.client.get("findings").json()["findings"]


@pytest.mark.parametrize("desk", ["plain"], indirect=True)
def test_a_move_is_learnt_before_the_next_question(desk):
    bird, sent, earlier = desk.bird, time.time(), desk.mine.rows("keep", "--list")
    for name in ("Todo", "Bees", "Boat"):
        bird.chrome("server.rootFolder.createSubfolder(args[0], null)", name)
        made = "return server.rootFolder.descendants.some(one => one.name == args[0])"
        wait_until(lambda name=name, made=made: bird.chrome(made, name), f"{name} is made")
    # The daemon would notice a move out of the inbox by itself, but it watches no other folder.
    threads = [("INBOX", "Swarm", "Caught them", "Bees"), ("Todo", "Mooring", "Varnish", "Boat")]
    for source, first, second, target in threads:
        root = f"<{target}@example.org>"
        opening = raw(first, first, f"one@{first}.example", sent - 60, Message_ID=root)
        desk.user.add(source, opening, raw(second, second, f"two@{target}.example", sent, In_Reply_To=root))
    desk.user.add("INBOX", raw("Quantum chromodynamics", "Gluons confine quarks.", sent=sent))

    bird.show("INBOX", "Quantum chromodynamics")
    bird.press_button()
    assert bird.wait_for("popup", "li b")[0] == "Leave it"
    assert not any("sure" in text or text == "0%" for text in bird.texts("popup", "li b + span"))
    bird.xdotool("key", "0")
    [kept] = wait_until(lambda: [row for row in desk.mine.rows("keep", "--list") if row not in earlier], "it knows")
    assert (kept["folder"], kept["what"]) == ("INBOX", desk.mine.id_of("Quantum chromodynamics"))

    for source, first, second, target in threads:
        bird.show(source, first)
        bird.chrome("tabmail.currentAbout3Pane.sortController.sortUnthreaded()")
        bird.show(source, first)
        bird.press_button()
        assert target not in bird.wait_for("popup", "li b")
        bird.xdotool("type", target)
        wait_until(lambda target=target: bird.texts("popup", "li b") == [target], "the search shows the folder")
        bird.xdotool("key", "Return")
        wait_until(lambda: not bird.texts("popup", "li b"), "the popup has closed")
        # Nothing here waits for the server or the daemon, and the popup asks only once.
        bird.show(source, second)
        bird.xdotool("key", "alt+shift+s")
        assert bird.wait_for("popup", "li b")[0] == target
        desk.wait_in(target, first)


@pytest.mark.parametrize("desk", ["plain"], indirect=True)
def test_a_rule_is_made_in_the_popup_and_gathers_what_it_matches(desk):
    bird, sender = desk.bird, "Loft <news@pigeons.example>"
    desk.user.add("INBOX", raw("Race day", sender=sender), raw("Ring numbers", sender=sender))
    bird.show("INBOX", "Race day")
    bird.press_button()
    bird.wait_for("popup", "li b")
    bird.xdotool("type", "Travel")
    bird.wait_for("popup", "#always", "Always file news@pigeons.example in Travel")
    bird.xdotool("key", "shift+Return")
    bird.wait_for("popup", "#notice", "It matches 2 messages")
    assert bird.texts("popup", "li b") == ["Move 2 messages to Travel"]
    bird.xdotool("key", "y")
    desk.wait_in("Travel", "Ring numbers")
    [rule] = [rule for rule in desk.client.get("rules").json() if rule["does"] == "file"]
    desk.mine.rows("undo")
    desk.wait_in("INBOX", "Race day")
    desk.mine.rows("rules", "drop", rule["rule"])
    desk.user.add("INBOX", raw("Feed prices", sender=sender))
    desk.client.post("sync?wait=true").raise_for_status()
    desk.wait_in("INBOX", "Feed prices")


@pytest.mark.parametrize("desk", ["plain"], indirect=True)
def test_a_drag_is_shown_at_once_and_put_back_with_one_click(desk):
    bird, before = desk.bird, desk.user.without_uids()
    bird.chrome("Services.prefs.setBoolPref('alerts.useSystemBackend', false)")
    bird.show("Travel")
    total = "return tabmail.currentAbout3Pane.gFolder.getTotalMessages(false)"
    wait_until(lambda: bird.chrome(total) == len(before["Travel"]), "it is read")
    bird.chrome(
        "const [from, to] = args.map(name => server.rootFolder.descendants.find(one => one.name == name));"
        "MailServices.copy.copyMessages(from, [...from.messages].slice(5, 25), to, true, null, null, true)",
        "Travel",
        "School",
    )
    alert = (
        "return Services.wm.getMostRecentWindow('alert:alert')?.document.getElementById('alertTextLabel')?.textContent"
    )
    assert wait_until(lambda: bird.chrome(alert), "the alert shows").startswith(
        "20 messages went from Travel to School"
    )
    bird.open_review()
    bird.click("review", ".line.alarming")
    bird.wait_for("review", ".evidence", "Put them back?")
    bird.click("review", "#move")
    bird.wait_for("review", "#result-text", "Moved 20")
    assert desk.user.without_uids() == before


@pytest.mark.parametrize("desk", ["prefixed"], indirect=True)
def test_the_review_page_the_banner_and_each_to_its_own_folder(desk):
    bird = desk.bird
    accepted, kept, opened, banished = [finding for finding in desk.findings() if finding["suggested"]][:4]
    wait_until(lambda: bird.badge() == str(len(desk.findings())), "the badge counts the findings")
    bird.open_review()
    # Thunderbird has never opened any of these folders.
    bird.act_on(accepted["subject"], "#move")
    desk.wait_in(accepted["suggested"], accepted["message_id"])
    bird.act_on(kept["subject"], "#keep")
    bird.wait_for("review", "#result-text", "Kept")
    assert not {accepted["id"], kept["id"]} & {row["id"] for row in desk.mine.rows("audit")}
    desk.wait_in(kept["folder"], kept["message_id"])

    for finding, button in ((opened, "moveShown"), (banished, "keepShown")):
        bird.open_review()
        bird.act_on(finding["subject"], "#open")
        wait_until(
            lambda finding=finding: (
                bird.chrome("return tabmail.currentAboutMessage?.gMessage?.messageId") == finding["message_id"]
            ),
            "it is open",
        )
        bird.wait_for("", "#mailaudit-banner", f"belong in {finding['suggested']}")
        bird.click("", f"[name={button}]")
        wait_until(
            lambda finding=finding: finding["id"] not in {finding["id"] for finding in desk.findings()},
            "the daemon knows",
        )
    desk.wait_in(opened["suggested"], opened["message_id"])
    desk.wait_in(banished["folder"], banished["message_id"])

    # Ctrl+Z after the banner's move, once the daemon has taken that for an answer.
    bird.show("INBOX")
    bird.xdotool("key", "ctrl+z")
    desk.wait_in(opened["folder"], opened["message_id"])
    wait_until(lambda: opened["id"] in {finding["id"] for finding in desk.findings()}, "the finding is open again")
    assert opened["id"] not in {row["what"] for row in desk.mine.rows("keep", "--list")}

    # The context menu, for more than the popup asks about. One that fits nowhere shares another's Message-ID.
    twin = {"Message_ID": "<twin@example.org>"}
    desk.user.add("INBOX", raw("Quantum chromodynamics", "Gluons confine quarks.", **twin))
    bank, unselected = desk.arrive("Money/Bank", **twin), desk.arrive("Home")
    others = [desk.arrive(kind) for kind in ("School", "Travel", "Money/Tax") for _ in range(18)]
    before = desk.user.subjects()
    bird.chrome("server.rootFolder.getChildNamed('Inbox').updateFolder(null)")
    bird.chrome("tabmail.currentAbout3Pane.sortController.sortUnthreaded()")
    bird.show("INBOX", "Quantum chromodynamics", bank, *others)
    row = "threadTree.getRowAtIndex(threadTree.selectedIndices.find(at => at > threadTree.getFirstVisibleIndex()))"
    bird.point_at(f"(({{threadTree}}) => {row})(tabmail.currentAbout3Pane)", button=3)
    item = "tabmail.currentAbout3Pane.document.querySelector('menuitem[id$=_suggest]')"
    wait_until(lambda: bird.chrome(f"return {item}?.parentNode.state == 'open'"), "the menu is open")
    bird.chrome(f"{item}.parentNode.activateItem({item})")
    bird.wait_for("popup", "li b", "Each to its own")
    bird.xdotool("key", "4")
    [ticked] = bird.wait_for("review", ".ticks", "of 55 messages")
    assert desk.user.subjects() == before and int(ticked.split()[0]) > 25
    bird.click("review", "#tick-all")
    [ticked] = bird.wait_for("review", ".ticks", "55 of 55")
    bird.focus_page()
    bird.xdotool("key", "m")
    bird.wait_for("review", "#dialog-title", f"Move {ticked.split()[0]} messages?")
    bird.xdotool("key", "y")
    bird.wait_for("review", "#result-text", f"Moved {ticked.split()[0]} messages to 4 folders")
    after = desk.user.subjects()
    assert {"Quantum chromodynamics", unselected} <= set(after["INBOX"]) and bank in after["Büro/Rechnungen 2024"]
    bird.xdotool("key", "u")
    bird.wait_for("review", "#result-text", "Undone")
    assert desk.user.subjects() == before


@pytest.mark.parametrize("desk", ["plain"], indirect=True)
def test_the_popup_and_the_banner_do_only_what_was_chosen(desk, subtests):
    bird, [bank, *others] = desk.bird, [desk.arrive("Money/Bank"), *(desk.arrive("Travel") for _ in range(21))]
    bird.show("INBOX")
    bird.chrome("tabmail.currentAbout3Pane.sortController.sortUnthreaded()")

    with subtests.test("Enter takes no default"):
        bird.show("INBOX", desk.arrive("Home"))
        bird.press_button()
        bird.wait_for("popup", "li b", "Home")
        bird.xdotool("key", "Return", "space", "Return")
        wait_until(lambda: bird.texts("popup", "li b")[2:], "the popup lists the folders", 5)
        assert not bird.texts("popup", "[aria-selected=true]")
    bird.xdotool("key", "Escape", "Escape")

    with subtests.test("a held digit does not reach Thunderbird, where it would tag the next message"):
        bird.show("INBOX", bank)
        bird.press_button()
        bird.wait_for("popup", "li b", "Rechnungen")
        leaks = "event.key == 1 && !event.target.matches('.webextension-popup-browser')"
        bird.chrome(f"window.addEventListener('keydown', (event) => (window.leaked ||= {leaks}), true)")
        bird.xdotool("keydown", "1", "sleep", 2, "keyup", "1")
        desk.wait_in("Büro/Rechnungen 2024", bank)
        assert not bird.chrome("return window.leaked")

    with subtests.test("a large move asks"):
        bird.show("INBOX", *others)
        bird.xdotool("key", "alt+shift+s")
        bird.wait_for("popup", "li b", "Travel")
        bird.xdotool("key", "1", "1", "Return")
        bird.wait_for("popup", "#notice", "Move 21 messages?")
        assert set(others) <= set(desk.user.subjects()["INBOX"])
        bird.xdotool("key", "y")
        wait_until(lambda: set(others) <= set(desk.user.subjects()["Travel"]), "they have moved")

    with subtests.test("the banner's button is for its own message and folder"):
        finding = next(finding for finding in desk.findings() if finding["suggested"])
        bird.open_review()
        bird.act_on(finding["subject"], "#open")
        wait_until(lambda: bird.chrome("return !!tabmail.currentAboutMessage"), "it is open")
        bird.wait_for("", "#mailaudit-banner", "belong in")
        desk.client.post("answers", json={"ids": [finding["id"]]}).raise_for_status()
        bird.click("", "[name=moveShown]")
        bird.wait_for("", "#mailaudit-banner", "out of date")
        desk.wait_in(finding["folder"], finding["message_id"])

    with subtests.test("the second half of a double click, begun on the message before, does not press the banner"):
        x, y = bird.page(
            "",
            """const button = document.querySelector("[name=keepShown]"), box = button.getBoundingClientRect();
            button.addEventListener("click", () => (button.title = "pressed"));
            const cover = document.body.appendChild(document.createElement("div"));
            Object.assign(cover.style, {position: "fixed", inset: 0, zIndex: 2 ** 31 - 1});
            cover.addEventListener("click", () => cover.remove());
            addEventListener("dblclick", () => (button.className = "twice"));
            [mozInnerScreenX + box.x + box.width / 2, mozInnerScreenY + box.y + box.height / 2]""",
        )
        bird.xdotool("mousemove", round(x), round(y), "click", "--repeat", 2, 1)
        wait_until(lambda: bird.texts("", ".twice, [title=pressed]"), "both clicks have come", 10)
        assert not bird.texts("", "[title=pressed]") and bird.texts("", "[name=keepShown]")


# It stops the daemon, so it comes last.
@pytest.mark.parametrize("desk", ["plain", "prefixed"], indirect=True)
def test_filing_with_one_key_and_undoing_it(desk):
    bird, earlier = desk.bird, len(desk.mine.rows("undo", "--list"))
    bank, harbour, kestrel, home = map(
        desk.arrive, ["Money/Bank", "Clients/Harbour Books", "Clients/Kestrel Cycles", "Home"]
    )
    bird.show("INBOX", bank)
    bird.press_button()
    assert bird.wait_for("popup", "li b")[:2] == ["Büro/Rechnungen 2024", "Leave it"]
    assert set(bird.texts("popup", "li .quiet")[1:]) <= {"Recent"}
    assert re.fullmatch(r"9\d% sure", bird.texts("popup", "li b + span")[0])
    bird.xdotool("key", "1")
    desk.wait_in("Büro/Rechnungen 2024", bank)
    bird.xdotool("key", "ctrl+z")
    desk.wait_in("INBOX", bank)

    # The shortcut, and two folders with the same last part.
    for subject, folder in ((harbour, "Harbour/Misc"), (kestrel, "Kestrel/Misc")):
        bird.show("INBOX", subject)
        bird.xdotool("key", "alt+shift+s")
        assert bird.wait_for("popup", "li b")[0] == folder
        bird.xdotool("key", "Down", "Return")
        desk.wait_in(folder, subject)

    # A new folder below a new one, by typing its name.
    bird.show("INBOX", home)
    bird.press_button()
    bird.wait_for("popup", "li b", "Home")
    bird.xdotool("type", "harbour/Flat/Repairs")
    wait_until(lambda: bird.texts("popup", "li b") == ["Create the folder “Harbour/Flat/Repairs”"], "it is offered")
    bird.xdotool("key", "Return")
    desk.wait_in("Harbour/Flat/Repairs", home)
    listed = wait_until(
        lambda: (rows := desk.mine.rows("undo", "--list")[earlier:])[2:] and rows, "undo knows the moves"
    )
    assert [row["subject"] for row in listed] == [harbour, kestrel, home]
    assert not any(b"\\Seen" in flags for flags, *_ in desk.user.contents()["Harbour/Flat/Repairs"].values())

    # The current folder is never offered, and markup in a name is text.
    bird.show(f"{desk.prefix}Harbour/Misc", harbour)
    bird.press_button()
    bird.wait_for("popup", "#notice", "right folder already")
    assert "Harbour/Misc" not in bird.texts("popup", "li b")
    bird.xdotool("type", "choir")
    wait_until(lambda: bird.texts("popup", "li b") == ["<b Choir", "Create the folder “choir”"], "it is found")
    bird.xdotool("key", "Escape")

    # Typed search works with the daemon down.
    desk.mine.process.terminate()
    desk.mine.process.wait()
    bird.show("INBOX", bank)
    bird.press_button()
    bird.wait_for("popup", "#notice", "mailaudit start")
    bird.xdotool("type", "buro rech")
    bird.xdotool("key", "Return")
    desk.wait_in("Büro/Rechnungen 2024", bank)


@pytest.fixture
def on_disk(letters, tmp_path):
    with new_desk(tmp_path, letters, is_on_disk=True) as desk:
        yield desk


def test_thunderbird_moves_the_mail_that_the_daemon_may_only_read(on_disk):
    desk = on_disk
    bird, finding = desk.bird, next(finding for finding in desk.findings() if finding["suggested"])
    bird.wait_for("options", "select")
    bird.page(
        "options", "Object.assign(document.querySelector('select'), {value: 'work'}).dispatchEvent(new Event('change'))"
    )
    bird.open_review()
    bird.act_on(finding["subject"], "#move")
    bird.wait_for("review", "#result-text", f"Moved 1 message to {finding['suggested']}")
    desk.wait_in(finding["suggested"], finding["message_id"])
    bird.click("review", "#undo")
    bird.wait_for("review", "#result-text", "Undone")
    desk.wait_in(finding["folder"], finding["message_id"])

    # A stored plan, of which something is sure though all of it is a backlog.
    bird.click("review", "#tab-sort")
    bird.wait_for("review", "#settled", "settled")
    bird.click("review", "#step-sort")
    bird.wait_for("review", "#move", "Apply plan")
    [plan] = desk.client.get("organise", params={"kind": "sort"}).json()
    sure = desk.client.get("sort", params={"plan": plan["plan"], "band": "sure"}).json()
    assert sure and bird.texts("review", "#move span") == [f"Apply plan {plan['plan']}: move {len(sure)}"]
    bird.click("review", "#move")
    if len(sure) > 20:
        bird.click("review", "#confirm")
    bird.wait_for("review", "#result-text", f"Moved {len(sure)} message")
    assert bird.texts("review", "#move[aria-disabled=true]")
    for entry in sure:
        desk.wait_in(entry["suggested"], entry["message_id"])


def test_the_packed_addon_has_its_manifest_and_every_string(tmp_path):
    assert mailaudit("addon", "--output", tmp_path / "a.xpi").code == 0
    with zipfile.ZipFile(tmp_path / "a.xpi") as packed:
        assert json.loads(packed.read("manifest.json"))["manifest_version"] == 3
        strings = json.loads(packed.read("_locales/en/messages.json"))
    sources = "".join(path.read_text() for path in addon_directory().rglob("*.*"))
    assert {"".join(key) for key in re.findall(r'\bt\("(\w+)"|data-text="(\w+)"|__MSG_(\w+)__', sources)} <= set(
        strings
    )
