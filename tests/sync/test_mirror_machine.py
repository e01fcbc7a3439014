"""Whatever the owner, other clients and the network do, no message is lost or doubled, no answer is lost, what was
reported is what happened, and undoing everything restores the server."""

import itertools
import json

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from support.dovecot import Dovecot
from support.mail import raw
from support.proxy import Cut, Proxy
from support.running import configurer

choice = st.integers(0, 30)


class Mailbox(RuleBasedStateMachine):
    """Folders are numbered here, and keep their numbers through renames."""

    def __init__(self, server, directory):
        super().__init__()
        self.user, self.proxy, self.numbers = server.new_user(), Proxy(server).__enter__(), itertools.count()
        self.mine = configurer(directory)(self.user.section(directory, port=self.proxy.port))
        self.names, self.mail, self.kept = [], [], set()
        # What would be where if mailaudit had moved nothing; and the messages that it has moved.
        self.unmoved, self.ours = [], set()
        self.seen = True
        for name in "ABC":
            self.make(name)
            for _ in range(3):
                self.deliver(len(self.names) - 1, with_id=True)
        self.sync()

    def make(self, name):
        self.user.add(name)
        self.names.append(name)
        self.mail.append(set())
        self.unmoved.append(set())
        return len(self.names) - 1

    def folder(self, number):
        return number % len(self.names)

    def pick(self, number, among=lambda subject: True):
        places = [
            (at, subject) for at, subjects in enumerate(self.mail) for subject in sorted(subjects) if among(subject)
        ]
        return places[number % len(places)] if places else (0, None)

    def holders(self, subject):
        return [at for at, subjects in enumerate(self.mail) if subject in subjects]

    def expected(self, mail=None):
        return {"INBOX": []} | {
            name: sorted(subjects) for name, subjects in zip(self.names, mail or self.mail, strict=True)
        }

    def by_hand(self, how, subject, source, target=None):
        getattr(self.user, how)(
            self.names[source], *[self.names[target]] if how != "delete" else [], "SUBJECT", subject
        )
        for mail in (self.mail, self.unmoved):
            mail[source] -= {subject} if how != "copy" else set()
            if how != "delete":
                mail[target].add(subject)
        self.seen = False

    def follow(self, outcome):
        """Believes what a move or an undo says. The next look at the server shows whether it was true."""
        rows = [json.loads(line) for line in outcome.out.splitlines()]
        assert outcome.code == any(row["problem"] for row in rows), outcome.err
        for row in (row for row in rows if row["batch"]):
            self.mail[self.names.index(row["source"])].remove(row["subject"])
            self.mail[self.names.index(row["target"])].add(row["subject"])
            self.ours.add(row["subject"])
        return rows

    @rule(folder=choice, with_id=st.booleans())
    def deliver(self, folder, with_id):
        at, subject = self.folder(folder), f"m{next(self.numbers)}."
        self.user.add(self.names[at], raw(subject, **({} if with_id else {"Message_ID": None})))
        self.mail[at].add(subject)
        self.unmoved[at].add(subject)
        self.seen = False

    @rule(which=choice, to=choice, how=st.sampled_from(["move", "copy", "delete"]))
    def refile(self, which, to, how):
        (source, subject), target = self.pick(which, lambda case: case not in self.ours), self.folder(to)
        if subject and subject not in self.mail[target]:
            self.by_hand(how, subject, source, target)
            self.kept -= {(source, subject)} if how != "copy" else set()

    @precondition(lambda self: len(self.names) < 6)
    @rule(folder=choice, reuse=st.booleans())
    def rename(self, folder, reuse):
        at = self.folder(folder)
        old, self.names[at] = self.names[at], f"F{next(self.numbers)}"
        self.user.rename(old, self.names[at])
        if reuse:
            self.make(old)
        self.seen = False

    @precondition(lambda self: len(self.names) < 6)
    @rule(folder=choice)
    def split(self, folder):
        self.sync()
        source, target = self.folder(folder), self.make(f"S{next(self.numbers)}")
        for subject in sorted(self.mail[source] - self.ours)[::2]:
            self.by_hand("move", subject, source, target)
            if (source, subject) in self.kept:
                self.kept ^= {(source, subject), (target, subject)}
        self.sync()

    @rule(folder=choice)
    def reset_uids(self, folder):
        # An empty folder that is both renamed and renumbered leaves nothing to know it by.
        self.sync()
        self.user.server.renumber(self.user, self.names[self.folder(folder)])
        self.sync()

    @rule(folder=choice, wholly=st.booleans())
    def sync_while_a_folder_is_hidden(self, folder, wholly):
        unseen = wholly and not self.seen
        self.proxy.hide(self.names[self.folder(folder)], wholly=wholly)
        self.mine.sync()
        self.proxy.reset()
        if unseen:
            # Mail that was copied just before its folder went passes for moved, until the folder is back.
            self.sync()

    @rule(after=st.integers(0, 60))
    def sync_over_a_connection_that_is_cut(self, after):
        responses = itertools.count()

        def cut(command, response):
            if next(responses) >= after:
                raise Cut(response[: len(response) // 2])
            return response

        self.proxy.rewrite = cut
        assert self.mine.run("sync").code in (0, 1)
        self.proxy.reset()

    @rule(which=choice)
    def keep(self, which):
        self.sync()
        if subject := self.pick(which)[1]:
            self.mine.rows("keep", self.mine.id_of(subject))
            self.kept |= {(at, subject) for at in self.holders(subject)}

    def movable(self, which, to):
        self.sync()
        target = self.folder(to)
        chosen = {self.pick(case, lambda subject: len(self.holders(subject)) == 1)[1] for case in which} - {None}
        return target, sorted(chosen - self.mail[target])

    @rule(which=st.lists(choice, min_size=1, max_size=3), to=choice)
    def move(self, which, to):
        target, subjects = self.movable(which, to)
        if subjects:
            ids = map(self.mine.id_of, subjects)
            rows = self.follow(self.mine.run("move", *ids, "--to", self.names[target], "--format", "jsonl"))
            assert sorted(row["subject"] for row in rows if row["batch"]) == subjects

    @rule(which=choice, to=choice, step=choice, carried_out=st.booleans(), then=st.sampled_from(["", "rename", "hide"]))
    def crash(self, which, to, step, carried_out, then):
        """The connection goes at any step, which leaves the state as a kill does."""
        target, subjects = self.movable([which], to)
        if not subjects:
            return
        verbs, [subject] = self.user.server.moving, subjects
        self.proxy.cut_at(verbs[step % len(verbs)], carried_out=carried_out)
        [row] = self.follow(
            self.mine.run("move", self.mine.id_of(subject), "--to", self.names[target], "--format", "jsonl")
        )
        assert row["unconfirmed"]
        self.proxy.reset()
        self.ours.add(subject)
        if carried_out or step % len(verbs):
            self.mail[self.holders(subject)[0]].remove(subject)
            self.mail[target].add(subject)
        if then == "rename":
            self.rename(target, reuse=False)
        elif then == "hide":
            self.proxy.hide(self.names[target])
            self.mine.sync()
            self.proxy.reset()
        self.seen = False

    @rule()
    def undo(self):
        rows = self.follow(self.mine.run("undo", "--format", "jsonl"))
        assert [row["problem"] for row in rows] == [None] * len(rows)

    @rule()
    def sync(self):
        self.mine.sync()
        self.seen = True
        assert self.mine.mirror() == self.user.subjects() == self.expected()
        answers = {(row["folder"], row["what"]) for row in self.mine.rows("keep", "--list")}
        assert {(self.names[at], self.mine.id_of(subject)) for at, subject in self.kept} <= answers

    def teardown(self):
        try:
            self.sync()
            # Each undo takes back a batch, or passes over one that never happened.
            for _ in self.mine.rows("history", "--limit", 1000):
                if not self.mine.rows("undo", "--list"):
                    break
                self.undo()
            assert self.user.subjects() == self.expected(self.unmoved)
        finally:
            self.proxy.__exit__()


@pytest.mark.parametrize("capabilities", ["", "IMAP4rev1 UIDPLUS"], ids=["with MOVE", "without"])
def test_anything(capabilities, tmp_path_factory, examples):
    limits = settings(max_examples=examples, stateful_step_count=20, suppress_health_check=list(HealthCheck))
    with Dovecot(capabilities=capabilities) as server:
        server.moving = [b"UID COPY", b"UID STORE", b"UID EXPUNGE"] if capabilities else [b"UID MOVE"]
        run_state_machine_as_test(lambda: Mailbox(server, tmp_path_factory.mktemp("machine")), settings=limits)
