"""The pieces of HTML that a notebook shows. Every function escapes the text that it is given."""

import base64
from collections.abc import Iterable, Sequence
from html import escape

# MathJax would take the text between two dollar signs for a formula.
PLAIN = 'class="tex2jax_ignore mathjax_ignore"'


def paragraph(text: str) -> str:
    return f"<p {PLAIN}>{escape(text)}</p>"


def code(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def image(png: bytes, description: str) -> str:
    data = base64.b64encode(png).decode()
    return f'<img src="data:image/png;base64,{data}" alt="{escape(description)}">'


def _cell(value: object) -> str:
    if isinstance(value, str):
        return f'<td style="text-align: left"><code>{escape(value)}</code></td>'
    text = f"{value:,}" if isinstance(value, int) else f"{value:.6g}"
    return f'<td style="text-align: right">{text}</td>'


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Each value is a string or a number."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
    return f"<table {PLAIN}><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
