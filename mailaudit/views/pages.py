"""Pages and mails, from the templates of each feature. In HTML every value is escaped."""

from typing import Any

import jinja2

from mailaudit.views.plain import as_percent, confidence, counted, day, inert, one_line, percent

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("mailaudit", ""),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    finalize=lambda value: inert(value) if type(value) is str else value,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    percent=percent,
    as_percent=as_percent,
    day=day,
    confidence=confidence,
    line=lambda text: one_line(text)[:300],
    counted=counted,
)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
