"""Whatever two machines, the owner and the network do, the bytes of every message stay on the server, and none is
doubled without a word."""

import itertools
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from mailaudit.mail.reader import read_message
from support.command import Installation
from support.dovecot import Dovecot
from support.mail import with_attachment
from support.proxy import Proxy
from support.running import configurer

choice, machines, folders = st.integers(0, 30), st.integers(0, 1), st.sampled_from("ABC")
# Which of a move's commands is lost, and whether only its reply is.
faults = st.none() | st.tuples(choice, st.booleans())


def id_of(message):
    return read_message(message).envelope.id


class Server(RuleBasedStateMachine):
    def __init__(self, server, directory):
        super().__init__()
        self.user, self.proxy, self.numbers = server.new_user(), Proxy(server).__enter__(), itertools.count(1)
        first = configurer(directory)(self.user.section(directory, port=self.proxy.port))
        self.machines = [first, Installation(directory / "second", *first.options)]
        self.made, self.warnings, self.last_move = Counter(), "", ()
        for folder in "ABC":
            self.add(folder, with_attachment(b"scan", f"{folder}."))

    def add(self, folder, message):
        self.user.add(folder, message)
        self.made[message] += 1

    def pick(self, number):
        places = [(folder, message) for folder, mail in sorted(self.user.bytes().items()) for message in mail]
        return places[number % len(places)]

    def run(self, machine, *call, fault=None):
        if fault:
            verbs = self.user.server.moving
            self.proxy.cut_at(verbs[fault[0] % len(verbs)], carried_out=fault[1])
        outcome = self.machines[machine].run(*call)
        self.proxy.reset()
        self.warnings += "".join(line for line in outcome.err.splitlines() if "Both copies stay" in line)

    @rule(machine=machines, which=choice, to=folders, fault=faults, then=st.sampled_from(["", "alike", "copy"]))
    def move(self, machine, which, to, fault, then):
        self.run(machine, "sync")
        source, message = self.pick(which)
        self.last_move = (machine, "move", id_of(message), "--from", source, "--to", to)
        self.run(*self.last_move, fault=fault)
        if then == "alike":
            subject = read_message(message).envelope.subject
            self.add(to, with_attachment(b"%04d" % next(self.numbers), subject))
        elif then == "copy":
            self.add(to, message)

    @rule(fault=faults)
    def run_it_again(self, fault):
        if self.last_move:
            self.run(*self.last_move, fault=fault)

    @rule(machine=machines, fault=faults)
    def undo(self, machine, fault):
        self.run(machine, "undo", fault=fault)

    @rule(source=folders, to=folders)
    def drag_the_newest(self, source, to):
        with self.user.holding(source, "UNDELETED") as (_, uids):
            newest = uids[-1:]
        if newest and source != to:
            with self.user.holding(source) as (client, _):
                client.copy(newest, to)
                client.delete_messages(newest)
                client.uid_expunge(newest)

    @rule(folder=folders)
    def expunge_what_is_marked(self, folder):
        with self.user.holding(folder) as (client, _):
            client.expunge()

    @rule(machine=machines)
    def sync(self, machine):
        self.run(machine, "sync")

    @invariant()
    def nothing_is_lost(self):
        assert set(itertools.chain(*self.user.bytes().values())) == set(self.made)

    def teardown(self):
        try:
            for machine in (0, 1):
                self.sync(machine)
            for folder in "ABC":
                self.expunge_what_is_marked(folder)
            self.nothing_is_lost()
            doubled = Counter(itertools.chain(*self.user.bytes().values())) - self.made
            assert [id_of(message) for message in doubled if id_of(message) not in self.warnings] == []
        finally:
            self.proxy.__exit__()


@pytest.mark.parametrize("capabilities", ["", "IMAP4rev1 UIDPLUS"], ids=["with MOVE", "without"])
def test_anything(capabilities, tmp_path_factory, examples):
    limits = settings(max_examples=examples, stateful_step_count=15, suppress_health_check=list(HealthCheck))
    with Dovecot(capabilities=capabilities) as server:
        server.moving = [b"UID COPY", b"UID STORE", b"UID EXPUNGE"] if capabilities else [b"UID MOVE"]
        run_state_machine_as_test(lambda: Server(server, tmp_path_factory.mktemp("machine")), settings=limits)
