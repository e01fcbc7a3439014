from mailaudit.cli import options
from mailaudit.cli.options import ConfigFile, MessageFiles, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows, print_view


def inspect(
    files: MessageFiles, config: ConfigFile = None, state: StateDir = None, output: OutputFormat = Format.TABLE
) -> None:
    """Show what mailaudit reads in a message."""
    from mailaudit.report.rows import inspected_row
    from mailaudit.report.terminal.message import message_view

    with options.messages_in(files) as read:
        for file, message in read:
            if output == Format.JSONL:
                print_rows([inspected_row(message, file)])
            else:
                print_view(message_view(message, file))
