"""The page's templates. Whatever is put into one is escaped, so users' text stays text."""

import json
from pathlib import Path
from typing import Any

import jinja2

from ontogeny.agent.curriculum.criteria import count, figure
from ontogeny.agent.curriculum.status import clock
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import quoted

_LONGEST_VALUE = 400


def render(template: str, **values: Any) -> str:
    """A lone surrogate, as from a file's name, cannot be sent, and becomes a question mark."""
    html = _templates.get_template(f"{template}.html").render(values)
    return html.encode(errors="replace").decode()


def _value(value: Any) -> str:
    if isinstance(value, float):
        return figure(value)
    rounded = json.loads(json.dumps(value), parse_float=lambda text: float(f"{float(text):.4g}"))
    text = value if isinstance(value, str) else json.dumps(rounded, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "figure": figure,
    "counted": count,
    "clock": lambda ticks: clock(int(ticks * TICK_S + 1e-6)),
    "value": _value,
    "quoted": quoted,
    "last_name": lambda path: path.rpartition("/")[2],
}
