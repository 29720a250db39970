"""Why a pass stopped."""

from enum import StrEnum

from bloomcrawl.reasons.codes import Code
from bloomcrawl.reasons.reason import Reason


class Stop(StrEnum):
    """The values are stored, and `status --json` gives them. Each has its text in `Code`, as `AT_` and its name."""

    TOTAL = "the total"
    CAP = "the cap"
    QUIET_PAGES = "quiet pages"
    UNCHANGED = "an unchanged first page"
    NOT_MODIFIED = "a 304"  # for each page that the pass asked for
    KNOWN_ROWS = "known rows at max_pages"
    END_CONDITION = "the end condition"
    ONLY_PAGE = "the only page"
    LAST_PAGE = "the last page"
    NO_NEXT = "a page with no next link"
    NO_CARRY = "a page with nothing to carry"
    VISITED_NEXT = "a next link already visited"
    REPEATS = "repeated pages"
    PAGE_ONE_REPEATED = "page 1 repeated"
    EMPTY_LIST = "an empty list"
    EMPTY_PAGE = "an empty page"
    NOT_FOUND = "a 404"
    GAP = "a gap"
    UNCONFIRMED_END = "a doubt"  # a gap, unless further passes end at the same point
    OVERFLOW = "an overflow"  # a list of one page held only new rows
    TOTAL_GREW = "the search limit"  # the total grew by more rows than were found
    MAX_PAGES = "max_pages"

    @property
    def reason(self) -> Reason:
        return Reason(Code[f"AT_{self.name}"])
