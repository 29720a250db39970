"""Reads one page by the site's selectors, by a learnt template or by inference, and tells what the page showed."""

import re
from hashlib import blake2b
from typing import TYPE_CHECKING

from msgspec.structs import replace
from propcache.api import cached_property

from bloomcrawl.crawl.pages.page import Page, PageError, block_page_error
from bloomcrawl.crawl.pipeline.corrections import current_title, may_be_older, with_year
from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.state.site_profile import Sample
from bloomcrawl.infer.blocking import stand_ins
from bloomcrawl.infer.blocking.block_page import LOGIN, BlockPage, find_block_page
from bloomcrawl.infer.blocking.login_wall import LONGEST_EXCERPT, is_login_wall
from bloomcrawl.infer.dom.outline import weight
from bloomcrawl.infer.notice.body_files import FRAME_LINK, body_files, is_pointer, linked_files
from bloomcrawl.infer.notice.frames import is_own_text
from bloomcrawl.infer.notice.reader import is_file
from bloomcrawl.infer.notice.template import PageTemplate
from bloomcrawl.infer.notice.titles import KIND_OF_NOTICE, has_other_subject, letters
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites import NoBody, SiteFault

if TYPE_CHECKING:
    from bloomcrawl.infer.notice.analysis import Analysis

LONG_BODY = 1000  # characters; a block page inside the site's own layout is never this long
SHORT_NOTICE = 300
LONGEST_PLACEHOLDER = 100
LONGEST_SECTION_NAME = 14  # such as 政府采购项目单一来源采购公示, which may head any notice
FEWEST_LIST_ROWS = 5
_PLACEHOLDER = re.compile(
    r"(?:\w{0,6}(?:加载中|正在加载\w{0,4})|loading)\W*(?:请稍[候后等]|please wait)?\W*"
    r"|null|undefined|(?:(?:\{\{[^{}]*\}\}|\$\{[^{}]*\})[^\w{$]*)+",  # a template that nothing has filled
    re.IGNORECASE,
)
_WELCOME = re.compile("欢迎您?(?:访问|光临|使用|来到)")
_EMPTY_FORM = re.compile(r"(?:[^\s：:{$]{2,15}+[：:]\s*+(?:(?:\{\{[^{}]*+\}\}|\$\{[^{}]*+\})\S{0,3}+\s*+)?+){3,}+")


class PageReader:
    """Its methods may reach the site's hooks."""

    def __init__(self, draft: NoticeDraft, page: Page) -> None:
        self._draft, self._page, self._source, self._site = draft, page, page.source, draft.site
        self.profile = draft.learner.profile
        self._is_html = not (page.source.is_json or is_file(page.source))
        self._is_first = draft.first_page in (None, page.reply.url)
        self._selected = draft.site.spec.detail_fields
        self._template: PageTemplate | None = None  # by which the page was read
        self._proposal: PageTemplate | None = None
        self._shown_title: str | None = None
        self._unread_date: str | None = None
        self._fault: Reason  # why there is no row

    def has_own_text(self) -> bool:
        """Whether a selector or a learnt template finds a text, so that no frame or redirect need be looked for."""
        try:
            row = self._row if self._is_html and (self._site.has_body_selector or self._by_learnt_template) else None
        except SiteFault:
            return False  # The site's fields need not work on a page that only leads to the notice.
        if not (row and row.body):
            return False
        return (len(row.body) > LONG_BODY and FRAME_LINK not in (row.body_html or "")) or is_own_text(row.body)

    def read(self) -> tuple[Row, Sample | None]:
        """Raises PageError if the page alone shows that it holds no notice."""
        page, source = self._page, self._source
        if not (row := self._row):
            block = find_block_page(source, self._draft.row.title)
            raise block_page_error(block, page) if block else PageError(self._fault, "broken", page=page)
        words = stand_ins.few_words(row)
        # Where other notices are open to all, this may be a notice's one sentence. If it repeats, it is a wall.
        is_direction = bool(
            words and self.profile.has_texts and self._shows_title and stand_ins.DIRECTION.search(words)
        )
        if (block := self._block_page(row, words)) and not (is_direction and block is LOGIN):
            raise block_page_error(block, page)
        if words is not None:
            self._reject_placeholder(row, stand_ins.DIRECTION.sub("", words) if is_direction else words)
        row = self._with_files_beside(row)
        self._draft.unread_date = self._unread_date
        return row, self._sample(row, words) if self._is_html else None

    @cached_property
    def _analysis(self) -> "Analysis":
        from bloomcrawl.infer.notice.analysis import Analysis  # which usual pages do without

        return Analysis(self._source, self._draft.now, self._site.timezone, self._draft.row.title)

    @cached_property
    def _row(self) -> Row | None:
        draft, page, site = self._draft, self._page, self._site
        found = (self._by_learnt_template or self._inferred()) if self._is_html and not site.has_body_selector else None
        listed = self._brought_up_to_date(draft.row, found) if self._is_html and self._is_first else draft.row
        scope = replace(draft.scope, tokens=page.tokens) if page.tokens else draft.scope
        try:
            reading = site.read_detail(self._source, scope, listed, draft.now, found)
        except NoBody as fault:
            self._fault = fault.reason
            return None
        self._unread_date = reading.unread_date
        return reading.row

    @cached_property
    def _by_learnt_template(self) -> Row | None:
        return next(filter(None, (self._read_by(each, strict=True) for each in self.profile.templates)), None)

    def _inferred(self) -> Row:
        """By the template that the page proposes, or else line by line."""
        from bloomcrawl.infer.notice.proposal import propose

        proposal = propose(self._analysis, self._draft.now, self._site.timezone)
        for template in self.profile.templates:
            if proposal and template.body == proposal.body and (found := self._read_by(template, strict=False)):
                if proposal.beside > template.beside:  # The site has a new box, so later pages need no inference.
                    self._proposal = replace(template, around=proposal.around, beside=proposal.beside)
                return found
        if proposal and (found := self._read_by(proposal, strict=False)):
            self._proposal = proposal
            return found
        self._shown_title = self._analysis.headline.shown
        return self._analysis.cut_out_notice(self._draft.row.published)

    def _read_by(self, template: PageTemplate, strict: bool) -> Row | None:
        draft = self._draft
        found = draft.learner.reader.read(self._source, template, draft.row, draft.now, self._site.timezone, strict)
        if found:
            self._template, self._shown_title = template, found.title if template.title else None
        return found

    def _brought_up_to_date(self, row: Row, found: Row | None) -> Row:
        draft = self._draft
        if row.title and "title" not in self._selected and (self._site.spec.recheck or draft.is_reread):
            self._shown_title = self._shown_title or self._analysis.headline.shown
            is_change = draft.is_reread and self.profile.titles_differ is False
            row = replace(row, title=current_title(row.title or "", self._shown_title, is_change))
        else:
            self._shown_title = None
        day = None if "published" in self._selected or draft.is_reread else row.published
        if day and may_be_older(day, self._source, draft.now):
            stated = found.published if found and self._template and self._template.published else None
            row = replace(row, published=with_year(day, stated or self._analysis.stated))
        return row

    @cached_property
    def _shows_title(self) -> bool | None:
        if not (title := self._draft.row.title) or not self._is_html:
            return None
        return bool(self._template and self._template.title) or stand_ins.shows_title(self._source, title)

    def _block_page(self, row: Row, words: str | None) -> BlockPage | None:
        title, is_selected = (
            self._draft.row.title,
            self._site.has_body_selector or (self._template and not self._proposal),
        )
        if is_selected and len(row.body or "") > LONG_BODY:
            return None
        if is_selected and words is None and self._shows_title:  # Only the rest of the text may be held back.
            may_be_excerpt = weight(row.body or "") < 1.2 * LONGEST_EXCERPT  # with the request to log in
            return LOGIN if may_be_excerpt and is_login_wall(self._source, title) else None
        return find_block_page(self._source, title)

    def _reject_placeholder(self, row: Row, words: str) -> None:
        is_apology = not self._has_new_files(row) and stand_ins.is_placeholder(row, words)
        if is_apology or _is_loading(row.body or ""):
            files = body_files(self._source, row)
            if not (files and files.all):  # A viewer says such things too.
                require_loaded(row.body or "", self._page)
                raise PageError(Reason(Code.PLACEHOLDER), "partial", page=self._page)

    def _with_files_beside(self, row: Row) -> Row:
        """A selected body that only points to its files needs them, wherever on the page they are.

        With `download`, the files that any selected body links to are its attachments.
        """
        lacks_files = self._site.has_body_selector and "attachments" not in self._selected and not row.attachments
        if not lacks_files:
            return row
        if not (self._is_html and len(row.body or "") < SHORT_NOTICE and is_pointer(row)):
            is_wanted = self._site.spec.download
            return replace(row, attachments=linked_files(self._source, row.body_html or "")) if is_wanted else row
        hide = self._site.secrets.hide
        files = [file for file in self._analysis.files if hide(file.url) == file.url]
        tokens = self._page.tokens
        return replace(row, attachments=[file for file in files if not (tokens and tokens.occur_in(file.url))])

    def _has_new_files(self, row: Row) -> bool:
        return any(file not in self._draft.row.attachments for file in row.attachments)

    def _sample(self, row: Row, words: str | None) -> Sample:
        draft, source, body, shows_title = self._draft, self._source, row.body or "", self._shows_title
        has_files = self._has_new_files(row)
        is_notice = shows_title is not False or has_files or not body or self._has_signs_of_a_notice(body)
        # A scan or a file may be all of a notice.
        is_only_words = words is not None and not (
            row.attachments or "<img " in (row.body_html or "") or body_files(source, row)
        )
        is_bare = (is_only_words and not words) or (not has_files and (self._is_a_list(row) or _is_empty_form(row)))
        tells_nothing = bool(shows_title and is_only_words and words and stand_ins.tells_nothing(words))
        is_other_notice = shows_title is False and self._has_another_notices_title()
        is_closed = stand_ins.is_closed(source)
        is_usual = shows_title is not False and is_closed and not (self._proposal or tells_nothing or is_bare)
        told = [] if is_usual else [words or body or row.body_html or "", *(file.url for file in row.attachments)]
        shown = None if draft.is_reread else self._shown_title
        return Sample(
            title="" if is_usual else _digest(draft.row.title or draft.row.url or ""),
            body="" if is_usual else _digest(" ".join(told)),
            shows_title=shows_title,
            is_closed=is_closed,
            has_other_title=letters(shown) != letters(row.title or "") if shown else None,
            lacks_notice=not is_notice,
            may_repeat=is_notice and len(body) < SHORT_NOTICE and not self._page.reply.is_redirected,
            tells_nothing=tells_nothing,
            has_text=bool(shows_title is not False and body and not (tells_nothing or is_bare)),
            is_bare=is_bare,
            other_notice_at=int(draft.now.timestamp()) if is_other_notice else 0,
            breaks_off=not is_closed and stand_ins.ends_in_body(source, body),
            proposal=self._proposal,
        )

    def _has_signs_of_a_notice(self, body: str) -> bool:
        if len(body) > LONG_BODY:
            return True
        heading = self._analysis.headline.shown
        if stand_ins.announces_an_outage(heading) or _WELCOME.match(body):
            return False
        return bool(
            stand_ins.ABOUT_A_TENDER.search(body) or self._analysis.stated or KIND_OF_NOTICE.search(heading[-30:])
        )

    def _has_another_notices_title(self) -> bool:
        """A later page may open with the title of an annex."""
        heading = self._analysis.headline.shown if self._is_first and self.profile.titled > 0 else ""
        is_title = len(heading) > LONGEST_SECTION_NAME and KIND_OF_NOTICE.search(heading[-30:])
        return bool(is_title) and has_other_subject(self._draft.row.title or "", heading)

    def _is_a_list(self, row: Row) -> bool:
        """Whether the body is the rows of a list, in which inference finds no notice."""
        links = (row.body_html or "").count("<a ")
        if links < FEWEST_LIST_ROWS or (row.body or "").count("\n") > 3 * links or "。" in (row.body or ""):
            return False
        return not (self._analysis.content.lines or self._analysis.files)


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def _is_empty_form(row: Row) -> bool:
    """Whether the body is only labels, whose values a script has yet to fill in."""
    return bool(_EMPTY_FORM.fullmatch(row.body or "")) and not re.search("<img |<a ", row.body_html or "")


def _is_loading(text: str) -> bool:
    return len(text) < LONGEST_PLACEHOLDER and bool(_PLACEHOLDER.fullmatch(text))


def require_loaded(text: str, page: Page) -> None:
    if _is_loading(text):
        raise PageError(Reason(Code.STILL_LOADING), "broken", page=page)
