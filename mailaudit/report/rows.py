"""Results as JSON objects. Their keys are a public interface."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from mailaudit.domain import (
    Audit,
    Envelope,
    Example,
    Explanation,
    Finding,
    Message,
    Moved,
    Outlier,
    Proposal,
    Reason,
    Status,
    Suggestion,
)

Row = dict[str, Any]


def timestamp(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def envelope_row(envelope: Envelope) -> Row:
    return {
        "id": envelope.id,
        "message_id": envelope.message_id,
        "date": timestamp(envelope.sent),
        "from": envelope.author,
        "subject": envelope.subject,
    }


def finding_row(finding: Finding, account: str) -> Row:
    return (
        envelope_row(finding.envelope)
        | {
            "account": account,
            "folder": finding.folder,
            "verdict": finding.verdict,
            "suggested": finding.suggested,
            "misfile_score": finding.misfile_score,
            "stray_score": finding.stray_score,
            "confidence": finding.confidence,
            "finding": finding.lead or None,
        }
        | reason_row(finding.reason)
    )


def example_row(example: Example) -> Row:
    return envelope_row(example.envelope) | {"folder": example.folder, "similarity": round(example.similarity, 3)}


def reason_row(reason: Reason) -> Row:
    return {
        "reason": reason.summary or None,
        "examples": [example_row(example) for example in reason.examples],
        "phrases": reason.phrases,
    }


def suggestion_row(suggestion: Suggestion) -> Row:
    return {"folder": suggestion.folder, "confidence": suggestion.confidence} | reason_row(suggestion.reason)


def explanation_row(explanation: Explanation, account: str) -> Row:
    finding = explanation.finding
    return (finding_row(finding, account) if finding else envelope_row(explanation.envelope) | {"account": account}) | {
        "folders": explanation.folders,
        "candidates": [suggestion_row(one) | {"facts": one.reason.facts} for one in explanation.candidates],
        "nearest": [example_row(example) for example in explanation.nearest],
    }


def proposal_row(proposal: Proposal, account: str) -> Row:
    members = [envelope_row(member) for member in proposal.members]
    return {
        "account": account,
        "kind": "new_folder",
        "name": proposal.name,
        "phrases": proposal.phrases,
        "messages": members,
    }


def advice_rows(audit: Audit) -> list[Row]:
    return [proposal_row(proposal, audit.account) for proposal in audit.proposals] + [
        {"account": audit.account, "kind": "twins", "folders": twins.folders, "overlap": twins.overlap}
        for twins in audit.twins
    ]


def message_row(message: Message, file: str) -> Row:
    envelope = message.envelope
    return (
        {"file": file}
        | envelope_row(envelope)
        | {
            "to": envelope.recipients,
            "references": envelope.references,
            "list_id": envelope.list_id,
            "attachments": envelope.attachments,
            "text": message.text,
            "problem": message.problem or None,
        }
    )


def moved_row(moved: Moved, account: str) -> Row:
    return envelope_row(moved.envelope) | {
        "account": account,
        "source": moved.source,
        "target": moved.target,
        "batch": moved.batch,
        "problem": moved.problem or None,
    }


def status_row(status: Status) -> Row:
    times = ("last_sync", "last_audit", "last_digest", "next_audit")
    return asdict(status) | {name: timestamp(getattr(status, name)) for name in times} | {"ok": not status.problems}


def outlier_row(outlier: Outlier, account: str) -> Row:
    found = {"account": account, "folder": outlier.folder, "score": outlier.score, "words": outlier.words}
    return envelope_row(outlier.envelope) | found
