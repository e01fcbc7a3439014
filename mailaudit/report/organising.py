"""An outline as rows. Keys are a public interface."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from mailaudit.domain import Envelope, Member, Outline, ProposedFolder
from mailaudit.report import schema
from mailaudit.report.rows import mail_row, timestamp
from mailaudit.text.subjects import bare_subject

EXAMPLES = 3


class ProposedMail(schema.Mail):
    folder: Annotated[str, Field(description="Where it is now")]
    ticked: Annotated[bool, Field(description="Whether it is to move")]
    unread: Annotated[bool, Field(description="When it was proposed")]


class FolderProposal(TypedDict):
    number: Annotated[int, Field(description="Stays the same through edits")]
    name: Annotated[str, Field(description="A path, with / between levels")]
    why: str
    exists: bool
    count: Annotated[int, Field(description="How many messages would move")]
    unread: Annotated[int, Field(description="How many of those were unread when it was proposed")]
    unticked: int
    examples: list[schema.Mail]


class FolderPlan(TypedDict):
    account: str
    plan: Annotated[str, Field(description="Names it, until the next of its kind is made or it is applied")]
    made: datetime | None
    split: bool
    edited: bool
    folders: Annotated[list[str], Field(description="Those whose mail was looked at")]
    messages: Annotated[int, Field(description="How many were looked at")]
    proposals: list[FolderProposal]


def examples_of(proposal: ProposedFolder) -> list[Envelope]:
    """Of different subjects, from all through its time."""
    mail = list({bare_subject(one.envelope.subject): one.envelope for one in proposal.ticked}.values())
    mail = [one for one in mail if bare_subject(one.subject)] or mail
    count = min(EXAMPLES, len(mail))
    return [mail[(2 * at + 1) * len(mail) // (2 * count)] for at in range(count)]


def member_row(member: Member) -> ProposedMail:
    return {**mail_row(member.envelope), "folder": member.folder, "ticked": member.ticked, "unread": member.unread}


def proposal_row(proposal: ProposedFolder) -> FolderProposal:
    return {
        "number": proposal.number,
        "name": proposal.name,
        "why": proposal.why,
        "exists": proposal.exists,
        "count": len(proposal.ticked),
        "unread": proposal.unread,
        "unticked": len(proposal.members) - len(proposal.ticked),
        "examples": list(map(mail_row, examples_of(proposal))),
    }


def outline_row(outline: Outline, account: str) -> FolderPlan:
    return {
        "account": account,
        "plan": outline.id,
        "made": timestamp(outline.made),
        "split": outline.is_split,
        "edited": outline.is_edited,
        "folders": list(outline.folders),
        "messages": outline.messages,
        "proposals": list(map(proposal_row, outline.proposals)),
    }
