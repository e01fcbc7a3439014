"""What is not reported, however likely the model finds it."""

from dataclasses import replace

import numpy as np
import pytest

from mailaudit.accounts.workspace import Workspace
from mailaudit.audit.judging.judge import judge
from mailaudit.audit.judging.restraint import is_about_something_else
from mailaudit.config import Account
from mailaudit.demo.mailbox import generate
from mailaudit.evaluation.planting import IN_PLACE, plant
from mailaudit.learning.load import load_filing, load_placements
from mailaudit.model.held_out import fit_ranker
from mailaudit.sync.run import sync
from support.mail import deliver, raw, write_maildirs

TIDY = [letter for letter in generate() if letter.fault == "ok"]
SCHOOL = next(letter for letter in TIDY if letter.folder == "School")
CHOIR = next(letter for letter in TIDY if letter.folder == "Choir")


def reworded(letter, subject):
    body = letter.raw.partition(b"\n\n")[2].decode()
    return raw(subject, body, "visitor@elsewhere.example", letter.sent.timestamp() + 3 * 86400)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root = tmp_path_factory.mktemp("restraint")
    write_maildirs(root / "mail", TIDY)
    for message in (
        reworded(SCHOOL, "Wojciechowski Featherstonehaugh"),
        raw("Sourdough starter", "Feed the rye starter daily with flour and water, then knead, prove and bake a loaf."),
        reworded(CHOIR, "For school"),
        reworded(CHOIR, "For you"),
    ):
        deliver(root / "mail" / "School", message)
    sync(work := Workspace("own", Account(mailbox=root / "mail"), root / "state"))
    with work.store() as store:
        filed = load_filing(store, load_placements(store, work.account), work).corpus
        return replace(filed, envelopes=list(filed.envelopes))


@pytest.fixture(scope="module")
def judgement(corpus):
    return judge(corpus, fit_ranker(corpus))


def placed(corpus, subject):
    return [corpus.envelopes[row].subject for row in corpus.rows].index(subject)


def test_a_rare_surname_makes_no_stray_but_another_subject_does(corpus):
    differs = is_about_something_else(corpus, np.zeros(len(corpus.rows)))
    assert differs[placed(corpus, "Sourdough starter")]
    assert not differs[placed(corpus, "Wojciechowski Featherstonehaugh")]


def test_a_message_whose_subject_names_its_folder_is_right_there(corpus, judgement):
    assert judgement.excused[placed(corpus, "For school")]
    assert not judgement.excused[placed(corpus, "For you")]


@pytest.mark.parametrize(("chance", "into_any", "into_a_catch_all"), [(0.6, 0, 0), (0.9, 1, 0), (0.97, 1, 1)])
def test_it_takes_more_to_send_mail_to_a_catch_all(corpus, judgement, chance, into_any, into_a_catch_all):
    at, each = placed(corpus, "For you"), np.ones(len(corpus.rows))
    plain = replace(judgement, misfiled=chance * each, stray=0 * each, has_home=each > 0, catch_alls=[])
    assert plain.reported()[at] == into_any
    assert replace(plain, catch_alls=[plain.home[at]]).reported()[at] == into_a_catch_all


@pytest.mark.parametrize("kind", ["any", "thread", "few", "reply"])
def test_each_kind_of_slip_is_planted_as_it_is_named(corpus, kind):
    planted = plant(corpus, 1, 0.04, 0, victims={kind: 1})
    moved, threads = planted.corpus.labels != corpus.labels, corpus.mail.threads[corpus.rows]
    assert (moved == (planted.faults != IN_PLACE)).all()
    assert abs(moved.sum() - 0.04 * len(moved)) < 3
    if kind == "thread":
        assert not np.isin(threads[~moved], threads[moved]).any()
    if kind == "reply":
        assert np.isin(threads[moved], threads[~moved]).all()
    if kind == "few":
        pairs = np.unique([corpus.labels[moved], planted.corpus.labels[moved]], axis=1, return_counts=True)[1]
        assert pairs.min() >= 2
