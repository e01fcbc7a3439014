"""A seeded mailbox in made-up words that is hard to judge, with faults whose truth is known.

Each folder is told from its siblings by something else: its people, a wide vocabulary of rare words, or the passing
matters that it is busy with. So a model that loses one kind of evidence loses some of the folders.
"""

import email.utils
import itertools
import random
from dataclasses import dataclass, replace

START, DAY = 1_672_650_000, 86400
DAYS, LATER_FROM = 600, 480
AREAS, FOLDERS_IN_AREA, THREADS = 4, 4, 820
MISFILED_SINGLES, MISFILED_THREADS, STRAYS = 45, 20, 35
OWNER = "owner@home.example"
SHORT_REPLIES = ["Thanks!", "Fine by me.", "Will do.", "Agreed, go ahead.", "See you then.", "Got it, thank you."]
# The chances that a word is its folder's or its matter's, and that a sender is one of the folder's own.
TOLD_BY = {"people": (0.01, 0.02, 0.8), "words": (0.2, 0.01, 0.1), "matters": (0.02, 0.16, 0.1)}


@dataclass(frozen=True)
class Letter:
    folder: str
    day: float
    message_id: str
    raw: bytes
    fault: str = ""  # "single", "thread", "long thread" or "stray"


@dataclass(frozen=True)
class _Topic:
    folder: str
    told_by: str
    words: list[str]
    people: list[str]
    matters: list[list[str]]  # one after another in time
    area_words: list[str]
    area_people: list[str]


def generate(seed=0, long_threads=0):
    """The filed letters, some of them wrongly, and later ones with the folders that they belong in."""
    writer = _Writer(random.Random(seed))
    rng, topics = writer.rng, writer.topics()
    sizes = [rng.uniform(1, 3) for _ in topics]
    threads = [writer.thread(topic, rng.uniform(0, DAYS)) for topic in rng.choices(topics, sizes, k=THREADS)]
    later = [letter for thread in threads for letter in thread if letter.day >= LATER_FROM]
    filed = [early for thread in threads if (early := [letter for letter in thread if letter.day < LATER_FROM])]

    def misfiled(letters, fault):
        home = next(topic for topic in topics if topic.folder == letters[0].folder)
        near = [topic for topic in topics if topic.area_words is home.area_words] if rng.random() < 0.6 else topics
        wrong = rng.choice([topic.folder for topic in near if topic is not home])
        return [replace(letter, folder=wrong, fault=fault) for letter in letters]

    for thread in rng.sample([thread for thread in filed if len(thread) >= 3], MISFILED_THREADS):
        thread[:] = misfiled(thread, "thread")
    for thread in rng.sample([thread for thread in filed if not thread[0].fault], MISFILED_SINGLES):
        at = rng.randrange(len(thread))
        [thread[at]] = misfiled([thread[at]], "single")
    strays = [writer.stray(rng.choice(topics)) for _ in range(STRAYS)]
    for topic in [topic for topic in topics if topic.told_by == "words"][:long_threads]:
        filed.append(misfiled(writer.long_thread(topic, rng.uniform(0, LATER_FROM / 2)), "long thread"))
    return [*itertools.chain(*filed), *strays], later


class _Writer:
    def __init__(self, rng):
        self.rng, self._numbers = rng, itertools.count()
        syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
        self._unused = map("".join, rng.sample(list(itertools.product(syllables, repeat=3)), 20_000))
        self._common, self._everyone = self._words(1500), self._people(12)

    def _words(self, count):
        return list(itertools.islice(self._unused, count))

    def _people(self, count):
        domain = self.rng.choice(["post", "letters", "inbox"])
        return [f"{name.title()} <{name}@{domain}.example>" for name in self._words(count)]

    def _frequent(self, words):
        """Early ones far more often, as in a language."""
        return words[int(len(words) ** self.rng.random()) - 1]

    def topics(self):
        topics, kinds = [], itertools.cycle(TOLD_BY)
        for _ in range(AREAS):
            area_words, area_people = self._words(150), self._people(6)
            for name in self._words(FOLDERS_IN_AREA):
                words, people, matters = self._words(120), self._people(7), [self._words(8) for _ in range(8)]
                topics.append(_Topic(name.title(), next(kinds), words, people, matters, area_words, area_people))
        return topics

    def _text(self, topic, day, length):
        own, passing, _ = TOLD_BY[topic.told_by]
        matter = topic.matters[int(day / DAYS * len(topic.matters)) % len(topic.matters)]
        draws = (
            lambda: self.rng.choice(topic.words),
            lambda: self.rng.choice(matter),
            lambda: self._frequent(topic.area_words),
            lambda: self._frequent(self._common),
        )
        return " ".join(draw() for draw in self.rng.choices(draws, (own, passing, 0.2, 0.8 - own - passing), k=length))

    def _sender(self, topic):
        own = self.rng.random() < TOLD_BY[topic.told_by][2]
        return self.rng.choice(topic.people if own else self.rng.choice([topic.area_people, self._everyone]))

    def thread(self, topic, day):
        subject, text = self._text(topic, day, 4), self._text(topic, day, self.rng.randint(10, 45))
        letters = [self._letter(topic.folder, day, self._sender(topic), subject, text)]
        while self.rng.random() < 0.5 and len(letters) < 7:
            day += self.rng.expovariate(1 / 3)
            if self.rng.random() < 0.3:
                subject = self._text(topic, day, 3)
            short = self.rng.random() < 0.45
            text = self.rng.choice(SHORT_REPLIES) if short else self._text(topic, day, self.rng.randint(8, 30))
            letters.append(self._letter(topic.folder, day, self._sender(topic), f"Re: {subject}", text, letters))
        return letters

    def long_thread(self, topic, day):
        """Sixteen letters, none of them terse."""
        subject, letters = self._text(topic, day, 4), []
        for at in range(16):
            title, text = f"Re: {subject}" if at else subject, self._text(topic, day, 25)
            letters.append(self._letter(topic.folder, day + at, self._sender(topic), title, text, letters))
        return letters

    def stray(self, host):
        """On a subject that has no folder, though often in the folder's wider area, and from someone known."""
        people = self.rng.choice([self._everyone, host.area_people, self._people(1)])
        area_words = self.rng.choice([host.area_words, self._words(20)])
        topic = _Topic(host.folder, "matters", self._words(12), people, [self._words(8)], area_words, people)
        day = self.rng.uniform(0, LATER_FROM)
        subject, text = self._text(topic, day, 4), self._text(topic, day, self.rng.randint(15, 45))
        return replace(self._letter(host.folder, day, self.rng.choice(people), subject, text), fault="stray")

    def _letter(self, folder, day, sender, subject, text, earlier=()):
        message_id = f"{next(self._numbers)}@hard.example"
        headers = {
            "From": sender,
            "To": OWNER,
            "Subject": subject,
            "Date": email.utils.formatdate(START + round(day * DAY)),
            "Message-ID": f"<{message_id}>",
            "References": " ".join(f"<{letter.message_id}>" for letter in earlier),
        }
        head = "".join(f"{name}: {value}\n" for name, value in headers.items() if value)
        return Letter(folder, day, message_id, f"{head}\n{text}\n".encode())
