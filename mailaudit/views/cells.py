"""What the views share."""

from rich import box
from rich.table import Column, Table
from rich.text import Text

from mailaudit.views.plain import one_line


def cell(text: str, style: str = "") -> Text:
    return Text(one_line(text), style)


def table(*columns: Column | str, expand: bool = False) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, expand=expand)
