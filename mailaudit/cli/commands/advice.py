from mailaudit.accounts.workspace import Workspace
from mailaudit.audit.run import audit
from mailaudit.cli import options
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_heading, print_rows, print_view
from mailaudit.cli.shared import catch_up
from mailaudit.findings.terminal import advice_view
from mailaudit.views.cells import cell
from mailaudit.views.row import in_account


def advice(
    scope: Scope,
    output: OutputFormat = Format.TABLE,
) -> None:
    works = scope.workspaces()

    def show(work: Workspace) -> None:
        catch_up(work)
        result = audit(work)
        if output == Format.JSONL:
            print_rows([*in_account(work.name, result.proposals), *in_account(work.name, result.twins)])
        else:
            print_heading(work.name, works)
            print_view(list(advice_view(result)) or [cell(result.obstacle or "There is no advice on your folders.")])

    options.for_each(works, show)
