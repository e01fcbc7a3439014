"""Whatever other clients and the network do, the mirror ends equal to the server, and no answer is lost."""

import itertools
import re

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from support.mail import raw
from support.proxy import Cut, Proxy
from support.running import configurer

choice = st.integers(0, 20)


class Mailbox(RuleBasedStateMachine):
    def __init__(self, server, directory):
        super().__init__()
        self.user, self.proxy, self.names = server.new_user(), Proxy(server).__enter__(), itertools.count()
        self.mine = configurer(directory)(self.user.section(directory, port=self.proxy.port))
        self.folders, self.kept = ["A", "B", "C"], {}
        for folder in self.folders:
            self.user.add(folder, self.message(), self.message())
        self.sync()

    def message(self, with_id=True):
        return raw(f"m{next(self.names)}.", **({} if with_id else {"Message_ID": None}))

    def on_server(self):
        contents = self.user.contents().items()
        return {
            name: sorted({re.search(rb"Subject: (\S+)", head)[1].decode() for *_, head in mail.values()})
            for name, mail in contents
        }

    def pick(self, number):
        places = [(folder, subject) for folder, subjects in sorted(self.on_server().items()) for subject in subjects]
        return places[number % len(places)] if places else ("A", None)

    @rule(folder=choice, with_id=st.booleans())
    def deliver(self, folder, with_id):
        self.user.add(self.folders[folder % 3], self.message(with_id))

    @rule(which=choice, to=choice, how=st.sampled_from(["move", "copy", "delete"]))
    def refile(self, which, to, how):
        (folder, subject), target = self.pick(which), self.folders[to % 3]
        if subject and folder != target:
            getattr(self.user, how)(folder, *[target] * (how != "delete"), "SUBJECT", subject)
            if how != "copy":
                self.kept.pop((folder, subject), None)

    @rule(at=choice)
    def rename(self, at):
        old, new = self.folders[at % 3], f"F{next(self.names)}"
        self.user.rename(old, new)
        self.folders[at % 3] = new
        self.kept = {(new if folder == old else folder, subject): id_ for (folder, subject), id_ in self.kept.items()}

    @rule(at=choice)
    def reset_uids(self, at):
        self.user.server.renumber(self.user, self.folders[at % 3])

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

    @precondition(lambda self: len(self.kept) < 4)
    @rule(which=choice)
    def keep(self, which):
        self.sync()
        folder, subject = self.pick(which)
        if subject:
            self.kept[folder, subject] = self.mine.rows("keep", self.mine.id_of(subject))[0]["what"]

    @rule()
    def sync(self):
        self.mine.sync()
        assert self.mine.mirror() == self.on_server()
        answers = {(row["folder"], row["what"]) for row in self.mine.rows("keep", "--list")}
        assert {(folder, id_) for (folder, _), id_ in self.kept.items()} <= answers

    def teardown(self):
        try:
            self.sync()
        finally:
            self.proxy.__exit__()


def test_the_mirror_follows_anything(server, tmp_path_factory):
    limits = settings(max_examples=10, stateful_step_count=18, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Mailbox(server, tmp_path_factory.mktemp("machine")), settings=limits)
