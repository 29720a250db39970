"""Any number of notices for the store's benchmarks, made from a few that are like real tenders."""

import random
from datetime import date
from hashlib import blake2b
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from benchmarks.crawl.markup import body_html
from benchmarks.crawl.texts import invented
from bloomcrawl.notice import Row
from bloomcrawl.store.contract import DetailResult, ListedRow
from bloomcrawl.tender.reader import read_tender

MODELS = 400
PAGE = 20  # rows
SITES = 500
DAY = date(2026, 3, 2)


def model_rows():
    for number in range(MODELS):
        text = invented(number, DAY)
        lines = (
            line for block in text.blocks for line in ([block] if isinstance(block, str) else map(" ".join, block))
        )
        body, html = "\n".join(lines), body_html(text.blocks, random.Random(number))
        tender = read_tender(text.title, body, supplied={}, timezone=ZoneInfo("Asia/Shanghai"))
        yield Row(title=text.title, published=str(DAY), body=body, body_html=html, tender=tender)


def shares(numbers, count):
    """Dealt by chance, so that linking must read and change what other batches have stored."""
    dice, hands = random.Random(1), [[] for _ in range(count)]
    for start in range(0, len(numbers), count):
        for hand, number in zip(dice.sample(hands, count), numbers[start : start + count], strict=False):
            hand.append(number)
    return hands


def notices(models, numbers):
    """Their rows and their results. The rows of a page are of one site."""
    sites = (f"site{numbers[at - at % PAGE] % SITES}" for at in range(len(numbers)))
    return zip(*(notice(models, *pair) for pair in zip(numbers, sites, strict=True)), strict=True)


def notice(models, number, site):
    """Each round of the models has terms of its own, so it makes projects of its own."""
    model, salt = models[number % MODELS], str(number // MODELS).encode()
    key, head = digest(str(number).encode()), replace(model.head, url=f"https://example.org/zbgg/{number}.html")
    traits = model.traits and replace(model.traits, terms=tuple(digest(term + salt) for term in model.traits.terms))
    listed = ListedRow(key, site, replace(head, tender=None), False, True)
    return listed, DetailResult(key, listed.row, prepared=replace(model, head=head, traits=traits))


def digest(data):
    return blake2b(data, digest_size=16).digest()
