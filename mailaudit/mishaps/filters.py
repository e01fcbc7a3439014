"""A regular sender's or list's mail that has started to land elsewhere."""

from collections import Counter
from collections.abc import Iterable, Mapping

from mailaudit.folders.names import system_use
from mailaudit.mail.subjects import bare_subject, is_reply
from mailaudit.mishaps.context import UNMEASURED, MishapContext
from mailaudit.mishaps.mishap import HERE, HOME, Cause
from mailaudit.mishaps.signs.runs import USUAL_MOST, Run, runs_astray, usual_topic
from mailaudit.mishaps.suspects import doubt
from mailaudit.model.suggestion import LEAVE
from mailaudit.model.weights import FITTED, REPORT_FROM
from mailaudit.store.mishaps import Trace

# How many deliveries in a row make a mishap: as a rule; in the inbox, if a filter used to file them;
# and where other causes are likely, as for a run that is over.
FEWEST, FEWEST_IN_THE_INBOX, FEWEST_IN_DOUBT = 3, 5, 8
# Mail that the owner files by hand has piled up once it has waited this long, while other mail was filed.
PILED_UP_SECONDS = 14 * 86400
# A folder was made for the run if it is new, or has fewer other messages than this or than the run had there
# before any sync saw it.
FEWEST_BESIDE = 5
LONGEST_RECORD = 5000


def notice_filters(context: MishapContext, origins: Mapping[str, int]) -> None:
    """origins: how much new mail each sender or list has."""
    doubted = []
    for origin in sorted(origins):
        record, places = _record(context, origin, origins[origin])
        for run in runs_astray(places):
            traces = [record[at] for at in run.members]
            home = next(record[at].folder for at in range(run.members.stop, len(places)) if places[at] == run.home)
            case = _Case(context, origin, run, traces, record[run.members.stop :][:USUAL_MOST], home)
            if case.is_meant() or not case.delivered:
                continue
            if (chance := case.chance()) >= REPORT_FROM:
                case.report(chance)
            elif case.is_a_first_sign():
                doubted += [(trace.message, trace.folder, origin) for trace in traces]
    doubt(context.store, set(origins), doubted, context.now)


def is_regular(context: MishapContext, origin: str) -> bool:
    """Whether its mail goes to one topic, but for what lies in the trash or junk."""
    record, places = _record(context, origin)
    return bool(
        usual_topic(
            [at for trace, at in zip(record, places, strict=True) if not context.folders[trace.folder].is_trash]
        )
    )


def _record(context: MishapContext, origin: str, new: int = 0) -> tuple[list[Trace], list[int]]:
    """Its mail, the newest first, and each one's place: a topic, or minus any other folder."""
    most = min(LONGEST_RECORD, 3 * USUAL_MOST + new + len(context.open))
    record = _placed(context, context.store.mishaps.record_of(origin, most))
    return record, [context.labels.of_folder.get(trace.folder) or -trace.folder for trace in record]


def _placed(context: MishapContext, traces: Iterable[Trace]) -> list[Trace]:
    """A message counts once, and in a topic if it is in one. The owner's own mail in Sent does not count."""
    chosen: dict[int, Trace] = {}
    for trace in traces:
        if system_use(context.folders[trace.folder].folder) != "sent" and (
            trace.message not in chosen or context.labels.of_folder.get(trace.folder)
        ):
            chosen[trace.message] = trace
    return list(chosen.values())


class _Case:
    def __init__(
        self, context: MishapContext, origin: str, run: Run, traces: list[Trace], usual: list[Trace], home: int
    ) -> None:
        self._context, self._origin, self._run, self._traces, self._usual, self._home = (
            context,
            origin,
            run,
            traces,
            usual,
            home,
        )
        self._folder = Counter(trace.folder for trace in traces).most_common(1)[0][0]
        self._messages = [trace.message for trace in traces if trace.folder == self._folder]
        self._is_topic = bool(context.labels.of_folder.get(self._folder))
        self._is_inbox, self._is_trash = self._folder in context.labels.inboxes, context.folders[self._folder].is_trash
        self.delivered = sum(trace.was_delivered or self._is_trash for trace in traces)

    def is_meant(self) -> bool:
        if not (self._is_topic or self._is_inbox or self._is_trash) or any(
            trace.moved_from is not None for trace in self._traces
        ):
            return True
        if self._is_topic and (self._context.is_young(self._folder) or self._has_the_folder_to_itself()):
            return True
        # After a split, a filter that has not changed goes on delivering to the old folder.
        if self._is_topic and 2 * self._taken_from_here() > len(self._usual):
            return True
        return len(self._context.unexcused(self._messages, self._folder, self._home)) < len(self._messages)

    def _has_the_folder_to_itself(self) -> bool:
        beside = self._context.store.mirror.size_of(self._folder) - len(self._messages)
        return beside < max(FEWEST_BESIDE, len(self._messages) - self.delivered)

    def is_a_first_sign(self) -> bool:
        return self._is_topic and self._run.goes_on and self.delivered == len(self._traces) < FEWEST

    def chance(self) -> float:
        """That it is an accident, with mail that has not been reported yet."""
        context, messages = self._context, self._messages
        known = {member.message for member in context.open}
        if known.intersection(messages):
            return UNMEASURED * (not known.issuperset(messages))
        if self._is_inbox:
            return UNMEASURED * (self._run.goes_on and self._has_piled_up())
        if self._conversations() < (FEWEST if self._run.goes_on else FEWEST_IN_DOUBT):
            return 0
        if self._is_trash:
            return UNMEASURED
        likeness = context.likeness(messages, self._folder, self._home)
        return 0 if likeness.fits_here else FITTED.chance_of_mishap("filter", likeness.signs)

    def _conversations(self) -> int:
        """One thread that the owner put elsewhere is no filter, however long it is."""
        envelopes = self._context.store.messages.envelopes(self._messages)
        starts = [
            bare_subject(envelope.subject)
            for envelope in envelopes
            if not (envelope.references or is_reply(envelope.subject))
        ]
        return len(starts) + len({bare_subject(envelope.subject) for envelope in envelopes}.difference(starts))

    def _taken_from_here(self) -> int:
        """How much of its usual mail the owner has moved out of this folder."""
        put_back = {member.message for member in self._context.store.mishaps.members()}
        return sum(trace.moved_from == self._folder and trace.message not in put_back for trace in self._usual)

    def _has_piled_up(self) -> bool:
        by_a_filter = sum(trace.was_delivered for trace in self._usual) >= FEWEST
        was_archived = any(self._context.labels.of_folder.get(trace.moved_from or 0) == LEAVE for trace in self._usual)
        if not self._taken_from_here() and (by_a_filter or not was_archived):
            return self.delivered >= (FEWEST_IN_THE_INBOX if by_a_filter else FEWEST_IN_DOUBT)
        if self.delivered < FEWEST_IN_DOUBT:
            return False
        since = self._traces[self.delivered - 1].sent + PILED_UP_SECONDS
        return since < self._context.now and any(
            event.at > since for event in self._context.store.events.moves_from(self._folder)
        )

    def report(self, chance: float) -> None:
        context, run = self._context, self._run
        # One broken rule may cover several senders. If all rules fail, all mail comes to the inbox.
        joined = (
            member.lead
            for member in context.open
            if (member.cause, member.folder) == (Cause.FILTER, self._folder)
            and (member.home == self._home or not self._is_topic)
        )
        before = "All" if run.at_home == run.looked_at else f"{run.at_home} of the"
        facts = [f"{before} {run.looked_at} messages from {self._origin} before these are in {HOME}."]
        if self._is_trash:
            facts.append(f"Only their headers were read in {HERE}, and a sender can be forged.")
        new = dict.fromkeys(set(self._messages) - {member.message for member in context.open}, self._home)
        context.report(Cause.FILTER, self._folder, new, context.now, facts, chance, next(joined, None))
