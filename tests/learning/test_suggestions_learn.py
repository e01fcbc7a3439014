"""What the model learns from, and what it promises."""

import random
import shutil
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account
from mailaudit.demo.mailbox import generate
from mailaudit.embed.recipe import MAIL
from mailaudit.filing.sort import plan_sort
from mailaudit.findings.keep import keep
from mailaudit.learning import online as following
from mailaudit.learning import space
from mailaudit.learning.build import build
from mailaudit.learning.online import OnlineModel, up_to_date
from mailaudit.learning.records import LastScore
from mailaudit.learning.suggest import Suggester
from mailaudit.mail.reader import read_message
from mailaudit.model.record import ANSWER, Record
from mailaudit.server.daemon import model_host
from mailaudit.store.answers import AnswerKind
from mailaudit.store.database import open_database
from mailaudit.store.events import Actor
from mailaudit.sync.records import LastSync
from mailaudit.sync.run import sync
from mailaudit.vectors import forest, installed
from support.mail import deliver, raw, write_maildirs

LATER = 1_766_000_000


class Owner:
    """A Maildir, and one model that follows it."""

    def __init__(self, root, store, clock=time.time):
        self.mail, self.store, self.work = root / "mail", store, workspace(root, clock)
        sync(self.work)
        self.online = up_to_date(store, self.work)

    def settle(self):
        sync(self.work)
        self.online.catch_up(self.store)

    def file(self, folder, *messages):
        paths = [deliver(self.mail / folder, message) for message in messages]
        self.settle()
        return paths

    def move(self, paths, folder):
        (self.mail / folder / "cur").mkdir(parents=True, exist_ok=True)
        moved = [path.rename(self.mail / folder / "cur" / path.name) for path in paths]
        self.settle()
        return moved

    def built_afresh(self):
        (online := OnlineModel(build(self.store, self.work), self.work, self.store)).catch_up(self.store)
        return online

    def query(self, sql, *values):
        with open_database(self.work.state) as database:
            return database.column(sql, *values)

    def sizes(self):
        return self.online.model.tables.sizes.copy()

    def score(self):
        return self.online.model.score()

    def ask(self, message, online=None):
        return Suggester(online or self.online, self.store).suggest([read_message(message)], 10)[0]

    def best(self, message):
        return self.ask(message).suggestions[0]


def workspace(root, clock=time.time):
    return Workspace("own", Account(mailbox=root / "mail"), root / "state", clock=clock)


def learn_and_save(root):
    """Loading a model costs much less than building it. A state knows its mailbox by path, so it is restored there."""
    with workspace(root).store() as store:
        Owner(root, store)
    shutil.copytree(root, root.with_name("saved"))
    return root


@contextmanager
def restored_owner(root, clock=time.time):
    shutil.rmtree(root)
    shutil.copytree(root.with_name("saved"), root)
    with workspace(root, clock).store() as store:
        yield Owner(root, store, clock)


@pytest.fixture(scope="module")
def learnt(letters, tmp_path_factory):
    root = tmp_path_factory.mktemp("learnt") / "in use"
    write_maildirs(root / "mail", letters)
    return learn_and_save(root)


@pytest.fixture
def owner(learnt, clock):
    with restored_owner(learnt, clock) as owner:
        yield owner


def about_bees(number, **headers):
    return raw(f"Hive {number}", "Honey and wax.", "keeper@bees.example", LATER + 3600 * number, **headers)


def test_one_message_teaches_a_new_folder_and_a_rename_keeps_it(owner):
    owner.file("Bees", about_bees(1, Message_ID="<first@bees.example>"))
    reply = raw("Re: Hive 1", "Yes.", "other@elsewhere.example", LATER + 9000, References="<first@bees.example>")
    before = owner.best(reply)
    (owner.mail / "Bees").rename(owner.mail / "Apiary")
    owner.settle()
    after = owner.best(reply)
    assert (before.folder, after.folder, after.confidence) == ("Bees", "Apiary", pytest.approx(before.confidence))


def test_sent_mail_ties_a_reply_to_its_thread_and_is_not_remembered(owner):
    owner.file("Choir", raw("Keys", "Who has them?", "a@x.example", LATER, Message_ID="<asked@x>"))
    answer = raw("Thanks", "Found.", "b@y.example", LATER + 7200, In_Reply_To="<mine@x>")
    untied, remembered = owner.ask(answer), len(owner.online.numbers)
    owner.file("Sent", raw("Ask B", "He does.", "me@x", LATER + 3600, Message_ID="<mine@x>", In_Reply_To="<asked@x>"))
    tied = owner.best(answer)
    assert tied.reason.facts == ("The only other message in its thread is in Choir.",)
    assert tied.confidence > _chances(untied).get("Choir", 0) + 0.2
    assert len(owner.online.numbers) == remembered


def circular(number):
    text = "The bank statement and the interest on your savings account are explained in our magazine."
    return raw(f"Money magazine {number}", text, "news@magazine.example", time.time() - 3600 * (20 - number))


@pytest.mark.parametrize("how", ["archived", "deleted"])
def test_mail_that_the_owner_passes_over_is_to_be_left(owner, how):
    paths = owner.file("INBOX", *map(circular, range(8)))
    undecided = owner.ask(circular(9))
    for number, path in enumerate(paths):
        owner.file("Bees", about_bees(number))
        owner.move([path], "Archive") if how == "archived" else path.unlink()
    owner.settle()
    decided = owner.ask(circular(9))
    assert decided.leave > max(0.9, undecided.leave)
    assert not any(suggestion.sure for suggestion in decided.suggestions)
    assert owner.sizes()[0] >= len(paths)


def test_mail_that_only_lies_in_the_inbox_is_no_lesson_however_long(owner, clock):
    sizes = owner.sizes()
    owner.file("INBOX", *map(circular, range(8)))
    clock.advance(days=30)
    owner.settle()
    assert owner.sizes().tolist() == sizes.tolist()


def test_mail_that_is_kept_in_the_inbox_teaches_leaving_at_once(owner):
    owner.file("INBOX", raw("Offer", "Half price.", "shop@offers.example", time.time()))
    left = owner.sizes()[0]
    keep(owner.store, owner.query("SELECT id FROM messages WHERE subject = 'Offer'"), AnswerKind.MESSAGE)
    owner.settle()
    assert owner.sizes()[0] > left


def test_what_mailaudit_filed_by_itself_teaches_late_and_proves_nothing(owner, clock):
    paths = owner.file("INBOX", *(raw("Hive", f"Honey {n}.", "keeper@bees.example", time.time()) for n in range(5)))
    sizes, score = owner.sizes().sum(), owner.score()
    for path in paths:
        path.rename(owner.mail / "Choir/cur" / path.name)
    sync(owner.work)
    owner.query("UPDATE events SET actor = ? WHERE kind = 'moved'", Actor.AUTOMATIC)
    owner.settle()
    assert owner.sizes().sum() == sizes
    clock.advance(days=15)
    owner.settle()
    assert owner.best(raw("Hive", "Honey.", "keeper@bees.example", time.time())).folder == "Choir"
    assert owner.score() == score


def test_a_correction_counts_against_the_running_score(owner):
    usual = next(letter for letter in generate(seed=1) if letter.folder == "School" and letter.fault == "ok")
    paths = owner.file("School", usual.raw)
    before = owner.score()
    owner.move(paths, "Home")
    after = owner.score()
    assert (after.answers, round((before.top1 - after.top1) * after.answers)) == (before.answers, 1)


def test_a_restart_fits_nothing_and_takes_what_happened_meanwhile(owner):
    owner.online = owner.built_afresh()
    owner.file("Bees", about_bees(1))
    owner.file("Bees", about_bees(2))
    with patch.object(following, "build", side_effect=AssertionError("built again")):
        restarted = up_to_date(owner.store, owner.work)
    assert _chances(owner.ask(asked := about_bees(3), restarted)) == pytest.approx(_chances(owner.ask(asked)), abs=0.02)


def statement(number):
    text = f"Your statement number {number} is ready. Sign in to see the balance and the payments."
    return raw("Your statement is ready", text, "statements@lender.example", LATER - 86400 * (45 - number))


@pytest.fixture(scope="module", params=["half of all mail", "adverts"])
def learnt_behind(request, tmp_path_factory, letters):
    """27 statements are filed. The later ones lie in the inbox, with half of all other mail or with 400 adverts."""
    mail = tmp_path_factory.mktemp("behind") / "in use/mail"
    rng, share = random.Random(0), 0 if request.param == "adverts" else 0.5
    write_maildirs(mail, [replace(letter, folder="INBOX") if rng.random() < share else letter for letter in letters])
    for number in range(0 if share else 400):
        text, sent = " ".join(f"offer{number % 12}x{rng.randrange(40)}" for _ in range(40)), LATER - 43_200 * number
        deliver(mail / "INBOX", raw(f"Deals of week {number}", text, f"news@shop{number % 12}.example", sent))
    for number in range(32):
        deliver(mail / ("Lender" if number < 27 else "INBOX"), statement(number))
    return learn_and_save(mail.parent)


@pytest.fixture
def behind(learnt_behind):
    with restored_owner(learnt_behind) as owner:
        yield owner


def test_an_owner_who_is_behind_still_has_sure_mail_with_a_reason_to_check(behind):
    best = behind.best(statement(33))
    assert (best.folder, best.sure) == ("Lender", True)
    assert "All 27 other messages from this sender are in Lender." in best.reason.facts


def test_a_correction_costs_its_sender_the_sure_and_right_answers_earn_it_again(behind):
    def sure_of_others():
        rankings = (behind.ask(letter.raw) for letter in generate(seed=1)[-40:])
        return sum(ranking.suggestions[0].sure for ranking in rankings if ranking.suggestions)

    before = sure_of_others()
    behind.file("Home", statement(33))
    assert not behind.best(statement(34)).sure
    assert sure_of_others() >= before / 2 > 0
    for number in range(34, 44):
        behind.file("Lender", statement(number))
    assert behind.best(statement(44)).sure


def test_sort_and_the_button_give_the_same_answers(behind):
    asked = {
        read_message(raw).envelope.fingerprint: raw for raw in map(Path.read_bytes, behind.mail.glob("INBOX/cur/*"))
    }
    sortings = [entry for entry in plan_sort(behind.work, None).entries if entry.suggested]
    by_button = [behind.best(asked[sorting.envelope.fingerprint]) for sorting in sortings]
    assert [sorting.suggested for sorting in sortings] == [suggestion.folder for suggestion in by_button]
    assert [sorting.confidence for sorting in sortings] == pytest.approx(
        [suggestion.confidence for suggestion in by_button], abs=1e-3
    )
    assert any(sorting.sure for sorting in sortings)


def test_no_folder_is_offered_that_nothing_points_to(owner):
    assert not owner.ask(
        raw("Zxqv", "Wkpl jjyt.", "qq@zzyx.invalid", LATER + 400 * 86400, To="vv@ww.invalid")
    ).suggestions


@pytest.mark.parametrize(
    "told_by",
    [
        lambda name: {"Delivered_To": f"me+{name}@home.example"},
        lambda name: {"Reply_To": f"{name}@writers.example"},
        lambda name: {"Cc": f"{name}@copies.example"},
        lambda name: {"sender": f"{name.title()} Desk <hello@platform.example>"},
        lambda name: {"text": f"A payment was made with the card ending in {4417 if name == 'alder' else 9023}."},
    ],
    ids=["delivery header", "Reply-To", "Cc", "display name", "last digits"],
)
def test_mail_that_differs_in_one_thing_is_told_apart(tmp_path, mail, files, told_by):
    def notice(name, number):
        usual = {"subject": f"Notice {number}", "text": "There is news for you.", "sender": "hello@platform.example"}
        return raw(**usual | told_by(name), sent=LATER + 40_000 * number)

    rng = random.Random(0)
    for number in range(60):
        name = rng.choice(["alder", "birch"])
        deliver(mail / name.upper()[::-1], notice(name, number))
    with workspace(tmp_path).store() as store:
        owner = Owner(tmp_path, store)
        assert [owner.best(notice(name, 60)).folder for name in ("alder", "birch")] == ["REDLA", "HCRIB"]


def test_a_large_account_keeps_its_annoy_index_and_finds_later_mail_beside_it(tmp_path, files, monkeypatch):
    monkeypatch.setattr(installed, "EXACT_BELOW", 10)
    monkeypatch.setattr(space, "MOST_BESIDE", 2)
    new = {
        letter.folder: letter
        for letter in generate(seed=1)
        if letter.fault == "ok" and letter.folder not in ("INBOX", "Sent")
    }
    with workspace(tmp_path).store() as store:
        owner = Owner(tmp_path, store)

        def indexed():
            return len(space.stored_space(store, MAIL, owner.work, store.caches).index[1])

        before = indexed()
        with patch.object(forest, "grown", side_effect=AssertionError("built again")):
            owner.online = up_to_date(store, owner.work)
            assert [owner.best(letter.raw).folder for letter in new.values()] == list(new)
            assert "/mailaudit-cache/" in next(
                line
                for line in Path("/proc/self/maps").read_text().splitlines()
                if "/index" in line.partition(str(tmp_path))[2]
            )
            later = [letter.raw for letter in list(new.values())[:4]]
            owner.file("Bees", *later)
            nearest = Suggester(owner.online, store).nearest(read_message(b"Message-ID: <like@it>\n" + later[0]))
        assert (nearest[0].folder, indexed()) == ("Bees", before)
        owner.built_afresh()
        assert indexed() == before + 4


def test_folders_that_mean_nothing_get_no_sure_mail(tmp_path, mail, letters):
    shuffled = np.random.default_rng(0).choice(["Red", "Green"], len(letters), p=[0.9, 0.1])
    write_maildirs(mail, [replace(item, folder=str(folder)) for item, folder in zip(letters, shuffled, strict=True)])
    with workspace(tmp_path).store() as store:
        owner = Owner(tmp_path, store)
        assert not any(owner.best(letter.raw).sure for letter in generate(seed=1)[-60:])


def test_tidy_folders_get_sure_mail(tmp_path, mail, letters):
    write_maildirs(mail, [letter for letter in letters if letter.fault == "ok"])
    new = [letter for letter in generate(seed=1) if letter.fault == "ok" and letter.folder not in ("INBOX", "Sent")][
        -60:
    ]
    with workspace(tmp_path).store() as store:
        owner = Owner(tmp_path, store)
        sure = [best.folder == letter.folder for letter in new if (best := owner.best(letter.raw)).sure]
    assert len(sure) > len(new) / 3 and all(sure)


def answers(rng, count, boast):
    """Of a model that is wrong `boast` times as often as its confidences say."""
    said, doubts = np.zeros(count, ANSWER), 10 ** rng.uniform(-3, -0.3, count)
    said["confidence"], said["is_right"] = 1 - doubts, rng.random(count) > boast * doubts
    return said


def later_sure_answers(recorded, boast):
    """Whether each was right, of 1,000 answers in each of 50 accounts. None of them is in the record."""
    rng, sure = np.random.default_rng(0), []
    for _ in range(50):
        bar, later = Record(answers(rng, recorded, boast)).bar(1), answers(rng, 1000, boast)
        sure.append(later["is_right"][later["confidence"] >= (bar or np.inf)])
    return np.concatenate(sure)


@pytest.mark.parametrize("recorded", [20, 100, 1000])
def test_with_true_confidences_at_most_one_later_sure_answer_in_fifty_is_wrong(recorded):
    sure = later_sure_answers(recorded, boast=1)
    assert (sure.mean() >= 0.98, len(sure) > 30_000) == (True, True)


@pytest.mark.parametrize("boast", [4, 8])
def test_a_full_record_raises_the_bar_of_a_model_that_boasts(boast):
    # Under the lowest bar 5% and 10% would be wrong. The bar rises only for a clear excess, so 2% is not reached.
    assert later_sure_answers(1000, boast).mean() > 0.965


NAMES = ["Choir", "Home", "School", "New", "Other/New", "Archive", "INBOX", "Sent"]
ACTS = ["file", "file", "move", "move", "delete", "keep", "rename", "merge", "restart"]


@settings(max_examples=8, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(ACTS), st.sampled_from(NAMES), st.randoms()), min_size=5, max_size=20))
def test_after_any_events_it_agrees_with_one_that_is_built_afresh(tmp_path_factory, letters, story):
    root = tmp_path_factory.mktemp("story")
    write_maildirs(root / "mail", letters[::2])
    coming, asked = letters[1::2][-140:-40], letters[1::2][-40:]
    with workspace(root).store() as store:
        owner = Owner(root, store)
        for act, name, rng in story:
            _act(owner, act, name, rng, coming)
        # Whether archived mail was passed over also depends on what is filed after it, which the next review sees.
        with patch.object(following, "REVIEW_SECONDS", -1):
            owner.settle()
        rebuilt = owner.built_afresh()
        assert _taught(owner.online).items() ^ _taught(rebuilt).items() == set()
        chances = [[_chances(owner.ask(letter.raw, model)) for letter in asked] for model in (owner.online, rebuilt)]
    apart = [
        sum(abs(live.get(key, 0) - fresh.get(key, 0)) for key in live | fresh) / 2
        for live, fresh in zip(*chances, strict=True)
    ]
    # A build also fits the embedding and the weights again.
    assert np.mean(apart) < 0.15


def _act(owner, act, name, rng, coming):
    files = sorted(owner.mail.rglob("cur/*"))
    some, folder = rng.sample(files, rng.randint(1, 3)), rng.choice(files).parent.parent
    if act == "file":
        letter = coming.pop(0)
        owner.file(rng.choice([name, letter.folder, letter.folder]), letter.raw)
    elif act == "move":
        owner.move(some, name)
    elif act == "delete":
        some[0].unlink()
    elif act == "keep":
        number = owner.store.messages.number_of(read_message(some[0].read_bytes()).envelope.fingerprint)
        keep(owner.store, [number], AnswerKind.MESSAGE)
    elif act == "rename":
        folder.rename(folder.with_name(f"{folder.name} again{len(files)}x{len(coming)}"))
    elif act == "merge" and not (owner.mail / name).is_relative_to(folder):
        (owner.mail / name / "cur").mkdir(parents=True, exist_ok=True)
        for path in folder.rglob("cur/*"):
            path.rename(owner.mail / name / "cur" / path.name)
        shutil.rmtree(folder)
    elif act == "restart":
        owner.online = up_to_date(owner.store, owner.work)
    owner.settle()


def _taught(online):
    members, taught = online.model.tables.members.tocoo(), {}
    for row, topic, weight in zip(members.row, members.col, members.data, strict=True):
        taught[online.numbers[row], topic and online.topics[topic].name] = weight
    return taught


def _chances(ranking):
    return {suggestion.folder: suggestion.confidence for suggestion in ranking.suggestions} | {"": ranking.leave}


def test_an_unfinished_first_sync_gives_suggestions_that_are_never_sure(tmp_path, files, monkeypatch):
    work, new = (
        workspace(tmp_path),
        [letter for letter in generate(seed=1) if letter.fault == "ok" and "/" in letter.folder][-20:],
    )
    messages, folders = [read_message(letter.raw) for letter in new], [letter.folder for letter in new]
    sync(work)
    with work.store() as store:
        synced = store.records.get(LastSync)
        store.records.put(LastSync())
        monkeypatch.setattr(model_host, "EARLY_FROM", 100)
        monkeypatch.setattr(model_host.Worker, "call", lambda self, job, *arguments: job(*arguments))
        host = model_host.ModelHost(work)
        host.catch_up()
        for rankings in (host.suggest(messages, 1), Suggester(up_to_date(store, work), store).suggest(messages, 1)):
            assert [(ranking.suggestions[0].folder, ranking.suggestions[0].sure) for ranking in rankings] == [
                (folder, False) for folder in folders
            ]
        assert not any(ranking.suggestions for ranking in host.rank(messages)), "filing by itself is told nothing"
        assert (host.ready, store.records.get(LastScore)) == (False, LastScore())
        store.records.put(synced)
        host.catch_up()
        assert host.ready
        assert any(ranking.suggestions[0].sure for ranking in host.suggest(messages, 1))
