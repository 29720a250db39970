"""What a site's notice pages have shown, and what follows from that for one more page."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from bloomcrawl.crawl.state.records import RecordTable
from bloomcrawl.infer.notice.template import PageTemplate
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Code
from bloomcrawl.store.contract import Store

ENOUGH_PAGES = 3  # that agree, for anything to count as the site's habit
MOST_SAMPLES = 12
MOST_TEMPLATES = 8
MOST_LANDING_PAGES = 20
MOST_DOUBTS = 20  # A site with that many does not always show the titles of its rows.
DOUBT_SECONDS = 6 * 3600
PROFILE_VERSION = "1"  # the record's name, so another version learns anew beside it

T = TypeVar("T")


class Sample(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What one notice's page showed. Texts are digests."""

    key: bytes = b""  # of the notice, if it is stored from this page
    title: str
    body: str
    shows_title: bool | None = None  # None if that cannot be told
    is_closed: bool | None = None
    has_other_title: bool | None = None  # than the stored one; None if nobody looked
    lacks_notice: bool = False  # no title, no date and no other sign of one
    may_repeat: bool = False  # as "The tender has failed." does
    tells_nothing: bool = False  # a few words under the right title, which are about the page
    is_bare: bool = False  # only a title, an empty form or a list of other pages
    has_text: bool = False  # that is neither of those
    other_notice_at: int = 0  # when it showed another notice's title in place of its own, in Unix time
    breaks_off: bool = False
    proposal: PageTemplate | None = None  # if no learnt template fits

    @property
    def may_be_landing(self) -> bool:
        return self.tells_nothing or (self.shows_title is False and not self.may_repeat)

    @property
    def is_open(self) -> bool:
        """Whether later pages may confirm it or prove it wrong."""
        return bool(self.proposal or self.may_be_landing or self.breaks_off or self.is_bare)


class Profile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    templates: tuple[PageTemplate, ...] = ()  # the latest first
    titled: int = 0  # pages that showed their row's title, less those that did not; it stays at ENOUGH_PAGES
    closed: int = 0  # likewise for those that ended in </html>
    with_text: int = 0  # pages that had a text, up to ENOUGH_PAGES
    titles_differ: bool | None = None  # between a list and a page, ever
    landing_pages: tuple[str, ...] = ()  # their bodies
    doubts: dict[str, int] = {}  # rows whose page showed another notice, and since when
    samples: tuple[Sample, ...] = ()  # the open ones

    @property
    def has_texts(self) -> bool:
        """Whether the site has shown that its notices have a text, which it shows with no login."""
        return self.with_text == ENOUGH_PAGES

    def objection(self, sample: Sample) -> Code | None:
        if sample.may_be_landing and sample.body in self.landing_pages and (self.has_texts or not sample.tells_nothing):
            return Code.SAME_PAGE
        if sample.is_bare and self.has_texts:
            return Code.PLACEHOLDER
        if self._doubts(sample):
            return Code.NOT_THE_NOTICE
        if sample.lacks_notice and self.titled == ENOUGH_PAGES:
            return Code.NOT_THE_NOTICE
        if sample.breaks_off and self.closed == ENOUGH_PAGES:
            return Code.PAGE_BREAKS_OFF
        return None

    def _doubts(self, sample: Sample) -> bool:
        """A row that leads to the same other title hours later does belong to it."""
        if not sample.other_notice_at or self.titled < ENOUGH_PAGES or len(self.doubts) >= MOST_DOUBTS:
            return False
        return sample.other_notice_at - self.doubts.get(sample.title, sample.other_notice_at) < DOUBT_SECONDS

    def after(self, sample: Sample) -> "Profile":
        """The same object if the page tells nothing new, as nearly all do."""
        if self._doubts(sample) and sample.title not in self.doubts:
            return replace(self, doubts=self.doubts | {sample.title: sample.other_notice_at})
        if self.objection(sample):
            return self
        titled, closed = _count(self.titled, sample.shows_title), _count(self.closed, sample.is_closed)
        with_text = _count(self.with_text, sample.has_text or None)
        differ = self.titles_differ if sample.has_other_title is None else self.titles_differ or sample.has_other_title
        was = self.titled, self.closed, self.with_text, self.titles_differ
        if not sample.is_open and (titled, closed, with_text, differ) == was:
            return self
        new = replace(self, titled=titled, closed=closed, with_text=with_text, titles_differ=differ)
        return new._with(sample) if sample.is_open else new

    def without_judged(self, learnt: set[str]) -> "Profile":
        """`learnt` are the body selectors of the templates that are new."""
        left = (
            replace(each, proposal=None) if each.proposal and each.proposal.body in learnt else each
            for each in self.samples
            if not self.objection(each)
        )
        return replace(self, samples=tuple(each for each in left if each.is_open))

    def _with(self, sample: Sample) -> "Profile":
        samples = [each for each in self.samples if (each.key, each.title) != (sample.key, sample.title)]
        new = replace(self, samples=(*samples, sample)[-MOST_SAMPLES:])
        titles = {each.title for each in new.samples if each.may_be_landing and each.body == sample.body}
        if (
            len(titles) >= (2 if self.titled == ENOUGH_PAGES else ENOUGH_PAGES)
            and sample.body not in self.landing_pages
        ):
            new = replace(new, landing_pages=(sample.body, *self.landing_pages)[:MOST_LANDING_PAGES])
        alike = [
            each.proposal
            for each in new.samples
            if each.proposal and sample.proposal and each.proposal.body == sample.proposal.body
            if not new.objection(each)
        ]
        if len(alike) < ENOUGH_PAGES:
            return new
        learnt = _agreed(alike)
        others = (each for each in self.templates if each.selectors != learnt.selectors)
        return replace(new, templates=(learnt, *others)[:MOST_TEMPLATES])


def _count(count: int, has_habit: bool | None) -> int:
    if has_habit is None or count == ENOUGH_PAGES:
        return count
    return max(count + (1 if has_habit else -1), -ENOUGH_PAGES)


def _agreed(proposals: list[PageTemplate]) -> PageTemplate:
    boxes = Counter(name for each in proposals for name in each.without)
    return PageTemplate(
        proposals[0].body,
        tuple(name for name, pages in boxes.items() if pages > 1),
        _commonest(each.title for each in proposals),
        _commonest(each.published for each in proposals),
        sorted(each.around for each in proposals)[len(proposals) // 2],
        max(each.beside for each in proposals),
    )


def _commonest(values: Iterable[T]) -> T | None:
    value, times = Counter(values).most_common(1)[0]
    return value if times > 1 else None


class SamplePage(Struct):
    """Kept until a template is learnt, to read the notice again without another request."""

    list_name: str
    row: Row  # as listed
    at: datetime
    url: str
    content_type: str
    compressed: bytes  # empty if the notice takes more than this page


PROFILES = RecordTable("profile", Profile)
SAMPLE_PAGES = RecordTable("sample-page", SamplePage)


def learnt_templates(store: Store, sites: Collection[str] | None) -> dict[str, tuple[PageTemplate, ...]]:
    profiles = PROFILES.read(store, sites, PROFILE_VERSION)
    return {site: profile.templates for (site, _), profile in profiles.items() if profile.templates}
