"""A paged list with no server: it gives the summary that each page would be read to."""

from dataclasses import dataclass, field, replace

from bloomcrawl.crawl.pagination.pager_state import PageSummary, PagingRules


@dataclass
class SimulatedList:
    rows: list[int]  # newest first
    size: int = 10
    pager: str = "page"
    pinned: list[int] = field(default_factory=list)
    pins_every_page: bool = False
    total: str | None = None
    hidden: int = 0  # counted but never shown
    past_the_end: str = "empty"

    @classmethod
    def at_random(cls, chance, **fixed):
        size = chance.choice([10, 20, chance.randint(1, 50), chance.randint(1, 50)])
        rows = list(range(chance.choice([size * chance.randint(1, 6), chance.randint(1, 7 * size)]), 0, -1))
        pins = min(chance.choice([0, 0, 1, 3, 4]), size)
        simulated = cls(
            rows,
            size,
            pager=chance.choice(["page", "page", "next", "endless next", "state"]),
            # A page that holds only rows which were pinned before it is a repeat, to any reader.
            pinned=chance.choice(
                [chance.sample(rows, min(pins, len(rows) - 1, (size - 1) // 2)), [10**6 + pin for pin in range(pins)]]
            ),
            pins_every_page=chance.random() < 0.5,
            total=chance.choice([None, None, "rows", "rows and pins", "pages"]),
            past_the_end=chance.choice(["empty", "empty array", "404", "last page", "first page", "wraps"]),
        )
        return replace(simulated, **fixed)

    def __repr__(self):
        return repr({**vars(self), "rows": len(self.rows)})

    @property
    def pages(self):
        return -(-len(self.rows) // self.size)

    @property
    def looks_broken(self):
        """Its last page links to a 404, and nothing shows that page to be short. So does a list whose link is dead."""
        is_short = self.pages > 2 and len(self.rows) % self.size
        return self.pager == "endless next" and self.past_the_end == "404" and not (self.total or is_short)

    def rules(self, **more):
        return PagingRules(
            uses_page="next" not in self.pager, follows_next="next" in self.pager, carries=self.pager == "state", **more
        )

    def publish(self, rows):
        top = max(self.rows)
        self.rows[:0] = range(top + rows, top, -1)

    def show(self, page):
        pages = self.pages
        counted = {"rows": len(self.rows), "rows and pins": len({*self.rows, *self.pinned})}.get(self.total)
        summary = PageSummary(
            next=str(page + 1) if self.pager == "endless next" or page < pages else None,
            carry={"state": page},
            total_rows=counted and counted + self.hidden,
            total_pages=pages if self.total == "pages" else None,
        )
        if page > pages:
            if self.past_the_end == "404":
                return PageSummary(not_found=True)
            summary = replace(summary, says_empty=self.past_the_end == "empty array")
            page = {"last page": pages, "first page": 1, "wraps": (page - 1) % pages + 1}.get(self.past_the_end, page)
        rows = self.pinned * (page == 1 or self.pins_every_page) + self.rows[(page - 1) * self.size : page * self.size]
        return replace(summary, keys=[row.to_bytes(8) for row in rows], says_empty=summary.says_empty and not rows)
