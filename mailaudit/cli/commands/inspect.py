from mailaudit.cli import options
from mailaudit.cli.options import ConfigFile, MessageFiles, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows, print_view


def inspect(
    files: MessageFiles, config: ConfigFile = None, state: StateDir = None, output: OutputFormat = Format.TABLE
) -> None:
    """Show what mailaudit reads in a message."""
    from mailaudit.report.rows import inspected_row
    from mailaudit.report.terminal.message import message_view
    from mailaudit.text.message import read_message

    with options.files_in(files, one_message=False) as read:
        for file, raw in read:
            message = read_message(raw)
            if output == Format.JSONL:
                print_rows([inspected_row(message, file)])
            else:
                print_view(message_view(message, file))
