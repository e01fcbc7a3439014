from mailaudit.cli.files import files_in
from mailaudit.cli.options import ConfigFile, MessageFiles, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows, print_view
from mailaudit.mail.reader import read_message
from mailaudit.views.message import ReadMessage, message_view
from mailaudit.views.row import as_row


def inspect(
    files: MessageFiles, config: ConfigFile = None, state: StateDir = None, output: OutputFormat = Format.TABLE
) -> None:
    with files_in(files, one_message=False) as read:
        for file, raw in read:
            message = read_message(raw)
            if output == Format.JSONL:
                print_rows([{"file": file} | as_row(ReadMessage(message.envelope, message.text, message.problem))])
            else:
                print_view(message_view(message, file))
