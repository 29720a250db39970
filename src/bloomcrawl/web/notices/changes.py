"""What differs between two texts: first their lines, then the words of the lines that differ. Spacing is ignored."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from bloomcrawl.search.marking import Span

MOST_CHANGES = 500
MOST_LINES = 20_000  # compared on each side; past this or the next two limits, a passage is one change
MOST_WORDS = 4_000
MOST_CHARACTERS = 50_000
LEAST_KEPT = 3  # characters between two changes; fewer are equal by chance
CONTEXT = 24
LONGEST_PIECE = 400

_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[A-Za-z]+|\S")  # a number changes whole


class TextChange(NamedTuple):
    old: Span
    new: Span


class Piece(NamedTuple):
    tag: str  # del, ins, or empty for text that has stayed
    text: str


def changes_between(old: str, new: str) -> list[TextChange]:
    """The first MOST_CHANGES, in their order."""
    changes = (change for lines in _changed_lines(old, new) for change in _changed_words(old, new, lines))
    return list(islice(changes, MOST_CHANGES))


def passages(old: str, new: str, changes: list[TextChange]) -> list[list[Piece]]:
    """Each change with the words around it on its line. Changes that are near each other share a passage."""
    found: list[list[Piece]] = []
    end = 0
    for change in changes:
        removed, added = old[slice(*change.old)], new[slice(*change.new)]
        between, end = new[end : change.new[0]], change.new[1]
        if not added and _is_whole_lines(old, change.old):  # the line beside it is no context
            found.append([Piece("del", _shortened(removed)), Piece("", "")])
            continue
        if found and len(between) <= 2 * CONTEXT and "\n" not in between:
            found[-1][-1] = Piece("", between)
        else:
            before = between.rpartition("\n")[2]
            found.append([Piece("", "…" * (len(before) > CONTEXT) + before[-CONTEXT:])])
        after = new[end : end + CONTEXT + 1].partition("\n")[0]
        found[-1] += [
            Piece("del", _shortened(removed)),
            Piece("ins", _shortened(added)),
            Piece("", after[:CONTEXT] + "…" * (len(after) > CONTEXT)),
        ]
    return [[piece for piece in passage if piece.text] for passage in found]


def _is_whole_lines(text: str, span: Span) -> bool:
    start, end = span
    return text[max(0, start - 1) : start] in ("", "\n") and text[end : end + 1] in ("", "\n")


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_PIECE else f"{text[: LONGEST_PIECE // 2]} … {text[-LONGEST_PIECE // 2 :]}"


def _changed_lines(old: str, new: str) -> Iterator[TextChange]:
    return _differences(_lines(old), _lines(new), TextChange((0, len(old)), (0, len(new))), MOST_LINES)


def _lines(text: str) -> list[tuple[str, Span]]:
    lines = text.split("\n")
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    return [
        (squeezed, (start, start + len(line)))
        for line, start in zip(lines, starts, strict=False)
        if (squeezed := "".join(line.split()))
    ]


def _changed_words(old: str, new: str, lines: TextChange) -> list[TextChange]:
    if not all(0 < end - start <= MOST_CHARACTERS for start, end in lines):
        return [lines]
    joined: list[TextChange] = []
    for change in _differences(_words(old, lines.old), _words(new, lines.new), lines, MOST_WORDS):
        if joined and change.new[0] - joined[-1].new[1] < LEAST_KEPT:
            last = joined.pop()
            change = TextChange((last.old[0], change.old[1]), (last.new[0], change.new[1]))
        joined.append(change)
    return joined


def _words(text: str, span: Span) -> list[tuple[str, Span]]:
    return [(word[0], word.span()) for word in _WORD.finditer(text, *span)]


def _differences(
    old: list[tuple[str, Span]], new: list[tuple[str, Span]], whole: TextChange, most: int
) -> Iterator[TextChange]:
    """Between the runs that both have. The work grows with the product of the lengths, hence `most`."""
    from rapidfuzz.distance import Indel, Postfix, Prefix

    olds, news = [text for text, _ in old], [text for text, _ in new]
    head = Prefix.similarity(olds, news)
    olds, news = olds[head:], news[head:]
    tail = Postfix.similarity(olds, news)
    olds, news = olds[: len(olds) - tail], news[: len(news) - tail]
    runs = [(len(olds), len(news), 0)]
    if max(len(olds), len(news)) <= most:
        runs = [(run.a, run.b, run.size) for run in Indel.editops(olds, news).as_matching_blocks()]
    a = b = head
    for next_a, next_b, size in runs:
        next_a, next_b = head + next_a, head + next_b
        if (a, b) != (next_a, next_b):
            yield TextChange(_span(old, a, next_a, whole.old), _span(new, b, next_b, whole.new))
        a, b = next_a + size, next_b + size


def _span(parts: list[tuple[str, Span]], first: int, stop: int, whole: Span) -> Span:
    if first < stop:
        return parts[first][1][0], parts[stop - 1][1][1]
    at = parts[first - 1][1][1] if first else whole[0]
    return at, at
