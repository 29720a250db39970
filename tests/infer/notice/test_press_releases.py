"""Notices in European languages: their dates, and what their sites set around the text."""

import pytest

from bloomcrawl.infer.notice.reader import read_notice

TITLE = "Stadtrat beschließt neuen Radweg am Hafen"
FIRST = "Der Rat hat am Dienstag den Bau des lange geplanten Radwegs beschlossen, der zum Hafen führen soll."
LAST = "Bis zum 30. September 2022 sollen die Arbeiten an den beiden neuen Brücken abgeschlossen sein."
OTHER = "Die Stadtwerke erneuern im Sommer die Leitungen in der Altstadt und bitten dafür um Verständnis."
HEAD = f"<h1>{TITLE}</h1>"
TEXT = f"<p>{FIRST}</p><p>{LAST}</p>"
MENU = "<p><a href=/a>Rathaus</a></p><div><a href=/b>Kultur</a></div><div><a href=/c>Verkehr</a></div>"


def read(content, head=f"<title>{TITLE}</title>"):
    return read_notice(f"{head}<div><a href=/>Start</a></div>{content}", "https://example.org/7.html")


def lines(row):
    return [line for line in row.body.splitlines() if line]


@pytest.mark.parametrize(
    "byline",
    [
        "1. 3. 2021",
        "01.03.21 14:32",
        "März 1, 2021",
        "MARCH 01, 2021 • STATEMENTS",
        "公开日期：2021年03月01日",
        "<span>2021.03.01</span><span>1024</span>",
        "1 марта 2021",
        "Communiqué du 1er mars 2021",
        "Aktualisiert: 12.04.2021 | Erstellt: 01.03.2021",
        "Publié le lundi 1 mars 2021 à 10h12 - Mis à jour le 12 avril 2021 par la rédaction du service de presse",
    ],
)
def test_dates_in_a_byline(byline):
    assert read(f"<div>{HEAD}<div>{byline}</div><div>{TEXT}</div></div>").published[:10] == "2021-03-01"


@pytest.mark.parametrize("foot", ["Stand: 01.03.2021", "Der Beitrag wurde am 1. März 2021 veröffentlicht."])
def test_a_date_under_the_text(foot):
    assert read(f"{HEAD}<div>{TEXT}</div><footer>{foot}</footer>").published == "2021-03-01"


def test_the_printed_date_beats_the_day_the_page_was_rebuilt():
    row = read(f"{HEAD}<p>Pressemitteilung Nr. 4 vom 01.03.2021</p>{TEXT}", '<meta name=date content="2022-05-01">')
    assert row.published == "2021-03-01"


@pytest.mark.parametrize(("language", "day"), [("en-US", "2021-03-01"), ("en-GB", "2021-01-03")])
def test_the_pages_language_says_which_number_is_the_month(language, day):
    assert read(f"{HEAD}<div>03/01/2021</div>{TEXT}", f"<html lang={language}>").published == day


@pytest.mark.parametrize(
    ("heading", "head"),
    [
        (f"<h1><span class=d>01.03.2021</span> {TITLE}</h1>", "<title>Detail</title>"),
        (
            f"<h1><span class=a>Verkehr: </span><span class=b>{TITLE}</span></h1><p>01.03.2021</p>",
            f'<title>Verkehr: {TITLE}</title><meta property=og:title content="{TITLE}">',
        ),
    ],
)
def test_a_title_without_its_section_date_or_kicker(heading, head):
    row = read(f"{heading}<div>{TEXT}</div>", head)
    assert (row.title, row.published) == (TITLE, "2021-03-01")


@pytest.mark.parametrize(
    "after",
    [
        f"<div id=footer><h3>Stadtwerke</h3>{f'<div>{OTHER}</div>' * 8}</div>",
        f"<section><h2>Bleiben Sie dran</h2><p>{OTHER}</p><form><input type=email></form></section>",
        "<h3>Pressekontakt</h3><p>Eva Klein</p><p>Telefon 040 123456</p>",
    ],
)
def test_what_follows_a_short_text_is_left_out_however_long(after):
    assert lines(read(f"<article>{HEAD}<div class=text>{TEXT}</div></article>{after}")) == [FIRST, LAST]


@pytest.mark.parametrize(
    "rest",
    [
        f"<div>Read more</div><div class=fold>{f'<p>{OTHER}</p>' * 3}</div>",
        f"<h3>Mehr zum Thema</h3><a href=/1>Neue Brücke</a><div class=text><p>{OTHER * 4}</p></div>",
        f"<div>{MENU}</div><div class=rest>{f'<p>{OTHER}</p>' * 5}</div>",
        f"<h3>Kontakt</h3><p>{OTHER}</p>",
    ],
)
def test_a_text_that_goes_on(rest):
    body = read(f"<div>{HEAD}<div class=text>{TEXT}</div></div>{rest}").body
    assert FIRST in body
    assert OTHER in body


def test_a_teaser_that_shares_the_texts_box():
    after = f"<div class=inline-teaser><h3><a href=/1>Podcast</a></h3><p>{OTHER}</p></div>"
    row = read(f"<div>{HEAD}<div>{TEXT}</div>{after}</div>")
    assert (lines(row), row.attachments) == ([FIRST, LAST], [])


@pytest.mark.parametrize(
    "page",
    [
        f"<article>{HEAD}<p>{FIRST}</p><p>Mehr folgt.</p><p>{LAST}</p></article><div>{f'<p>{OTHER}</p>' * 3}</div>",
        f"<div><div class=col-md-9>{HEAD}{TEXT}</div><div class=col-md-3><p>{OTHER}</p><p>Bis bald</p></div></div>",
    ],
    ids=["after the article", "in the next column"],
)
def test_paragraphs_that_are_plainly_elsewhere(page):
    assert lines(read(page))[-1] == LAST


def test_a_short_lead_and_a_source_are_kept():
    lead, source = "Der Bau beginnt schon in diesem Herbst am Hafen.", "Quelle: Amtsblatt 12"
    row = read(f"<div>{HEAD}<p>{lead}</p><div>{TEXT * 3}<p>{source}</p></div></div>")
    assert (lines(row)[0], lines(row)[-1]) == (lead, source)


def test_a_consultations_ways_to_respond_are_kept():
    assert OTHER in read(f"<div>{HEAD}{TEXT}<div class=ways-to-respond><p>{OTHER}</p></div></div>").body


@pytest.mark.parametrize(
    "page",
    [
        f'<meta name=date content="2012-08-03"><div>01.03.2021</div>{HEAD}{TEXT}',
        f"{HEAD}{TEXT * 5}<p>Meldung vom 01.03.2021</p><p>Letzte Aktualisierung: 03.05.2021</p>",
    ],
    ids=["of the frame page", "of an update"],
)
def test_the_notices_date_outranks_another(page):
    assert read(page).published == "2021-03-01"


def test_a_heading_goes_on_after_a_colon():
    row = read(f"<h1>Nach langem Streit:<br>{TITLE}</h1>{TEXT}", "<title>Nach langem Streit:</title>")
    assert row.title == f"Nach langem Streit: {TITLE}"
