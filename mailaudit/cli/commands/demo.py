from mailaudit.cli.options import AuditMethod, ConfigFile, Everything, OutputFormat, StateDir
from mailaudit.cli.output import Format, progress_bar
from mailaudit.cli.shared import catch_up, show_audit
from mailaudit.domain import Method


def demo(
    config: ConfigFile = None,
    state: StateDir = None,
    output: OutputFormat = Format.TABLE,
    method: AuditMethod = Method.MAIL,
    everything: Everything = False,
) -> None:
    """Audit a fictional mailbox with a few planted faults. Leaves nothing behind."""
    from mailaudit.jobs.admin.demo import demo_workspace
    from mailaudit.jobs.audit.run import audit as run_audit

    with demo_workspace(progress_bar) as work:
        catch_up(work)
        show_audit(run_audit(work, method), output, everything)
