"""HTML as text: a line for each paragraph or table row, and a tab between cells."""

from copy import copy

from turbohtml import Element, Node, Text

from bloomcrawl.extract.limits import PAGE_LIMITS, check_limit

# turbohtml pads tables into grids, which puts a page laid out in a table on one line and multiplies a long cell by
# the number of rows. It runs the other blocks here into their neighbours. All of them become a <div>.
_LAID_OUT_AS_DIV = (
    "table",
    "caption",
    "thead",
    "tbody",
    "tfoot",
    "tr",
    "td",
    "th",
    "center",
    "form",
    "fieldset",
    "address",
)
# It also runs a block inside one of these into the text that follows.
_INLINE = "a, b, em, font, i, span, strong, u, li > p:only-child"
LONGEST_DATA_CELL = 300  # characters; a longer cell lays out the page, so its paragraphs are lines of their own
_CELL_BREAK = "\0"  # no parsed text holds it, and str.strip would remove a tab


def visible_text(node: Node) -> str:
    """The node's lines, leaving the node as it is."""
    return take_text(copy(node))


def take_text(node: Node) -> str:
    """The node's lines. This changes the node, which saves copying it."""
    node.strip_tags(_INLINE)
    has_blocks = next(node.iter_elements(("pre", *_LAID_OUT_AS_DIV), include_self=True), None) is not None
    if has_blocks:
        _flatten_blocks(node)
    text = node.to_text().replace("\xa0", " ")
    for invisible in "\u200b\ufeff":
        if invisible in text:  # many times faster than a `replace` that finds nothing
            text = text.replace(invisible, "")
    if len(text) > PAGE_LIMITS["lines"]:
        check_limit(text.count("\n"), "lines")
    text = "\n".join(filter(None, map(str.strip, text.split("\n"))))
    return text.replace(_CELL_BREAK, "\t") if has_blocks else text


def _flatten_blocks(node: Node) -> None:
    for block in list(node.iter_elements("pre")):
        for line_break in block.select("br"):
            line_break.replace_with(Text("\n"))
    for row in list(node.iter_elements("tr", include_self=True)):
        _join_cells(row)
    for block in list(node.iter_elements(_LAID_OUT_AS_DIV, include_self=True)):
        block.tag = "div"


def _join_cells(row: Element) -> None:
    """Puts a row of data on one line. A row that lays out the page is left to keep its paragraphs."""
    if row.select_one("table"):
        return
    cells = [cell.to_text().strip() for cell in row.select("td, th")]
    line = _CELL_BREAK.join(cells)
    if "\n" in line and (len(cells) == 1 or any(len(cell) > LONGEST_DATA_CELL and "\n" in cell for cell in cells)):
        return
    row.text = line.rstrip(_CELL_BREAK)
