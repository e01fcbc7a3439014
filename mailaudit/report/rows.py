"""Results as JSON objects. Their keys are a public interface."""

from datetime import UTC, datetime
from typing import Any

from mailaudit.domain import Envelope, Finding, Message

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
    return envelope_row(finding.envelope) | {
        "account": account,
        "folder": finding.folder,
        "verdict": finding.verdict,
        "suggested": finding.suggested,
        "misfile_score": finding.misfile_score,
        "stray_score": finding.stray_score,
    }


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
