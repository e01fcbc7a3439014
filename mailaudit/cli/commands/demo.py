from rich.rule import Rule

from mailaudit.audit.run import audit
from mailaudit.cli.commands.audit import show_audit
from mailaudit.cli.options import AuditMethod, ConfigFile, Everything, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_view, progress_bar
from mailaudit.cli.shared import catch_up
from mailaudit.demo.tour import HEAP, Demo, demonstration
from mailaudit.filing.sort import plan_sort
from mailaudit.filing.terminal import sort_view
from mailaudit.findings.finding import Method, by_thread
from mailaudit.findings.open import open_findings
from mailaudit.findings.terminal import mishap_view
from mailaudit.sync.run import sync


def demo(
    config: ConfigFile = None,
    state: StateDir = None,
    output: OutputFormat = Format.TABLE,
    method: AuditMethod = Method.MAIL,
    everything: Everything = False,
) -> None:

    is_a_tour = output == Format.TABLE and method == Method.MAIL
    with demonstration(progress_bar) as shown:
        catch_up(shown.work)
        if is_a_tour:
            _announce("mailaudit audit: what is in the wrong folder?")
        show_audit(audit(shown.work, method, everything=everything), output, everything)
        if is_a_tour:
            _go_on(shown)


def _go_on(shown: Demo) -> None:

    work = shown.work
    _announce(f"mailaudit sort {HEAP}: where does a heap of unfiled mail belong?")
    shown.add_a_heap()
    sync(work)
    print_view(sort_view(plan_sort(work, HEAP)))

    _announce("The owner's mouse slips, and the next sync notices")
    shown.drag()
    sync(work)
    with work.store() as store:
        for members in by_thread(finding for finding in open_findings(store).findings if finding.mishap):
            print_view(mishap_view(members))


def _announce(title: str) -> None:

    print_view(["", Rule(title, align="left"), ""])
