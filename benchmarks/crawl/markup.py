"""A notice's text as the HTML that portals publish. Two bodies in three were pasted from a word processor."""

import random
import re
from collections.abc import Iterable
from html import escape

from benchmarks.crawl.texts import Block

# A word processor starts a new span wherever the script changes, and after a label.
_RUN = re.compile(r"[!-~]+|[^!-~：]+：?|：")
_FONTS = ("仿宋", "宋体", "仿宋_GB2312", "微软雅黑")
_CELL = ' valign="center" style="padding:0 7px;border:1px solid windowtext"'


def body_html(blocks: Iterable[Block], dice: random.Random) -> str:
    font = f"font-family:{dice.choice(_FONTS)};font-size:{dice.choice((14, 16, 19))}px"
    is_pasted = dice.random() < 2 / 3

    def span(text):
        if text.isascii():
            underlined = f"<u>{_escaped(text)}</u>" if dice.random() < 0.1 else _escaped(text)
            return f'<span lang="EN-US" style="{font}">{underlined}</span>'
        return f'<span style="{font}">{_escaped(text)}</span>'

    def paragraph(text):
        inner = "".join(map(span, _RUN.findall(text))) if is_pasted else _escaped(text)
        if text[1:2] == "、" and len(text) < 24:
            inner = f"<strong>{inner}</strong>"
        if is_pasted:
            return f'<p class="MsoNormal" style="text-indent:28px;line-height:150%">{inner}<o:p></o:p></p>\n'
        return f"<p>{'&nbsp;' * dice.choice((0, 0, 4))}{inner}</p>\n"

    def cell(text):
        if is_pasted:
            return f'<td{_CELL}><p style="text-align:center">{span(text)}</p></td>'
        return f"<td>{_escaped(text)}</td>"

    def table(rows):
        lines = "".join(f"<tr>{''.join(map(cell, row))}</tr>\n" for row in rows)
        return f'<table border="1" cellspacing="0" width="100%"><tbody>{lines}</tbody></table>\n'

    return "".join(paragraph(block) if isinstance(block, str) else table(block) for block in blocks)


def _escaped(text):
    return escape(text, quote=False).replace("\xa0", "&nbsp;")
