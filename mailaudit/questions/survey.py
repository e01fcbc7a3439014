"""What the model makes of a sample of a heap. It is cached, so that the next question needs no model."""

from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.filing.sort import model_for, staying
from mailaudit.learning.beside_the_sync import beside_the_sync, check_nothing_is_forgotten
from mailaudit.learning.guide import answers_given
from mailaudit.learning.lessons import sample_of
from mailaudit.model.answers import Described
from mailaudit.store.account import AccountStore
from mailaudit.store.cache import Cache
from mailaudit.store.folders import StoredFolder

SAMPLE = 4000
# It is made again after this long, or once this share of the sample has come or gone.
FRESH_SECONDS, CHANGED_SHARE = 86400, 0.15
# Raise it when the arrays would come out differently.
LAYOUT = 1


@dataclass(frozen=True)
class HeapSurvey:
    """The sample comes first, in random order, and then any other mail that has been answered."""

    numbers: np.ndarray
    mail: Described
    is_sampled: np.ndarray
    stays: np.ndarray
    columns: list[int]  # the label of each of the model's topics


def stored_survey(store: AccountStore, work: Workspace, folder: StoredFolder, heap: list[int]) -> HeapSurvey | None:
    """None unless it still serves."""
    with store.live_lock(), suppress(OSError):
        if not (cached := _cache(store).load()) or cached.facts["of"] != _subject(store, folder):
            return None
        mail = Described(*(cached.array(field.name) for field in fields(Described)))
        survey = HeapSurvey(
            cached.array("numbers"), mail, cached.array("sampled"), cached.array("stays"), cached.facts["columns"]
        )
        answered = [answer.message for answer in answers_given(store, Labels.read(store, work.account))]
        changed = np.setxor1d(survey.numbers[survey.is_sampled], sample_of(heap, SAMPLE))
        is_fresh = abs(store.now() - cached.facts["at"]) < FRESH_SECONDS and np.isin(answered, survey.numbers).all()
        return survey if is_fresh and len(changed) <= CHANGED_SHARE * survey.is_sampled.sum() else None
    return None


def make_survey(work: Workspace, folder: StoredFolder) -> HeapSurvey | None:
    """None if there is no mail to ask about."""
    with work.store() as store:
        return beside_the_sync(store, partial(_surveyed, store, work, folder))


def _surveyed(store: AccountStore, work: Workspace, folder: StoredFolder) -> HeapSurvey | None:
    reading, sample = store.messages.reading(), sample_of(store.mirror.newest_in(folder.id, -1), SAMPLE)
    if not (sample and (online := model_for(store, work, folder, or_unfiled=True))):
        return None
    stays = set(staying(store, work, folder, sample).reasons)
    stays |= {number for number, mail in zip(sample, store.messages.envelopes(sample), strict=True) if mail.is_digest}
    # A move may answer any question that is waiting.
    numbers = list(dict.fromkeys([*sample, *(question.message for question in store.questions.all())]))
    with work.progress("Looking through the mail", len(numbers)) as advance:
        mail = online.described(store, numbers, advance)
    is_sampled = np.arange(len(numbers)) < len(sample)
    survey = HeapSurvey(np.array(numbers), mail, is_sampled, np.isin(numbers, list(stays)), online.columns)
    arrays = vars(mail) | {"numbers": survey.numbers, "sampled": is_sampled, "stays": survey.stays}
    with store.live_lock():
        check_nothing_is_forgotten(store, reading)
        _cache(store).save({"of": _subject(store, folder), "at": store.now(), "columns": survey.columns}, arrays)
    return survey


def _cache(store: AccountStore) -> Cache:
    return Cache(store.caches / "survey")


def _subject(store: AccountStore, folder: StoredFolder) -> list[object]:
    book = RuleBook(store)
    sparing = [rule.number for rule in book.rules if rule.folder in (None, folder.id)]
    return [LAYOUT, folder.id, store.messages.reading(), folder.id in book.closed, sparing]
