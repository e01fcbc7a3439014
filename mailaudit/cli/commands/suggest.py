from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, EmbedderChoice, Mailbox, MessageFiles, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows, print_view
from mailaudit.cli.shared import catch_up


def suggest(
    files: MessageFiles,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    embedder: EmbedderChoice = None,
) -> None:
    """Sync, then give the three best folders for each message."""
    from mailaudit.jobs.learning.suggest import suggest_for
    from mailaudit.report.rows import file_suggestions_row
    from mailaudit.report.terminal.reasons import suggestions_view

    work = options.only_one(options.workspaces(config, state, account, mailbox, embedder))
    with options.messages_in(files) as read:
        if not (asked := list(read)):
            return
        catch_up(work)
        for (file, message), suggestions in zip(asked, suggest_for(work, [one for _, one in asked]), strict=True):
            if output == Format.JSONL:
                print_rows([file_suggestions_row(suggestions, work.name, file)])
            else:
                print_view(suggestions_view(message.envelope, file, suggestions))
