import logging

from mailaudit.accounts.workspace import Workspace
from mailaudit.audit import run as job
from mailaudit.audit.terminal import audit_view
from mailaudit.cli import options
from mailaudit.cli.options import (
    AuditMethod,
    EmbedderChoice,
    Everything,
    OutputFormat,
    Scope,
)
from mailaudit.cli.output import Format, print_heading, print_rows, print_view
from mailaudit.cli.shared import catch_up
from mailaudit.findings.finding import Audit, Method
from mailaudit.views.row import as_row

log = logging.getLogger(__name__)


def audit(
    scope: Scope,
    output: OutputFormat = Format.TABLE,
    method: AuditMethod = Method.MAIL,
    everything: Everything = False,
    embedder: EmbedderChoice = None,
) -> None:
    works = scope.workspaces(embedder)

    def audit_one(work: Workspace) -> None:
        catch_up(work)
        if output == Format.TABLE:
            print_heading(work.name, works)
        show_audit(job.audit(work, method, shown=True, everything=everything), output, everything)

    options.for_each(works, audit_one)


def show_audit(result: Audit, output: Format, everything: bool) -> None:
    if output == Format.TABLE:
        print_view(audit_view(result, everything=everything))
        return
    if result.obstacle:
        log.info("%s", result.obstacle)
    findings = result.verdicts if everything else result.findings
    print_rows(as_row(finding) | {"account": result.account} for finding in findings)
