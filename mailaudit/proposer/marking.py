"""The kind of each message of a heap, with what only the other messages tell."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from mailaudit.mail.subjects import is_reply
from mailaudit.proposer.grouping import HeapReader
from mailaudit.proposer.kinds import Kind, Mark, domain_of, is_own_affair, mark_of, tag_of, unlisted_mark_of

FEWEST_AUTHORS = 3


@dataclass
class _List:
    numbers: list[int] = field(default_factory=list)
    authors: set[str] = field(default_factory=set)
    tags: Counter[str] = field(default_factory=Counter)
    recipients: Counter[str] = field(default_factory=Counter)
    replies: int = 0

    def is_one(self, owner: str, *, has_id: bool) -> bool:
        """Bulk mail has a List-Id too, but nobody else writes there. And a tag may be on mail to the owner."""
        if has_id:
            return len(self.authors) >= FEWEST_AUTHORS or self.replies > 0
        return len(self.authors) >= FEWEST_AUTHORS and 2 * self.recipients[owner] < len(self.numbers)


def by_kind(reader: HeapReader, heap: Sequence[int]) -> tuple[dict[Mark, list[int]], str]:
    """And the address that most mail outside lists is for, which is taken to be the owner's."""
    marked: defaultdict[Mark, list[int]] = defaultdict(list)
    lists: defaultdict[str, _List] = defaultdict(_List)
    unmarked, issues, addressed = defaultdict(list), Counter[str](), Counter[str]()
    messages = (message for part in reader.in_parts(heap, "Looking for lists and receipts") for message in part)
    for message, number in zip(messages, heap, strict=True):
        envelope, mark = message.envelope, mark_of(message)
        if mark and mark.kind == Kind.LISTS:
            posts = lists[mark.source]
            posts.numbers.append(number)
            posts.authors.add(envelope.person or envelope.sender_name)
            posts.tags[f"[{tag_of(envelope).lower()}]"] += 1
            posts.recipients.update(envelope.recipients[:10])
            posts.replies += is_reply(envelope.subject)
            continue
        addressed.update(envelope.recipients[:10])
        if mark:
            marked[mark].append(number)
            issues[envelope.sender] += mark.kind == Kind.NEWSLETTERS
        elif not (is_reply(envelope.subject) or is_own_affair(message)):
            unmarked[envelope.sender].append(number)
    # Some issues hide the way out, or are only a picture.
    for sender, numbers in unmarked.items():
        if issues[sender] >= len(numbers):
            marked[Mark(Kind.NEWSLETTERS, domain_of(sender))] += numbers
    owner = max(addressed, key=addressed.__getitem__, default="")
    _settle_lists(reader, lists, owner, marked)
    return marked, owner


def _settle_lists(
    reader: HeapReader, lists: dict[str, _List], owner: str, marked: defaultdict[Mark, list[int]]
) -> None:
    real = {name for name, posts in lists.items() if posts.is_one(owner, has_id=not name.startswith("["))}
    # A reply that came directly has the list's tag, but not its List-Id.
    by_tag = {lists[name].tags.most_common(1)[0][0]: name for name in sorted(real) if not name.startswith("[")}
    others: list[int] = []
    for name, posts in lists.items():
        if name in real or name in by_tag:
            marked[Mark(Kind.LISTS, by_tag.get(name, name))] += posts.numbers
        else:
            others += posts.numbers
    for number, message in zip(others, reader.read(others), strict=True):
        is_bulk = message.envelope.list_id and not is_own_affair(message)
        bulk = Mark(Kind.NEWSLETTERS, domain_of(message.envelope.sender)) if is_bulk else None
        if mark := unlisted_mark_of(message) or bulk:
            marked[mark].append(number)
