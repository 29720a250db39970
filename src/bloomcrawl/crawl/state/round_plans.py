"""Which lists the rounds of a site with `every: auto` read, and when."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from bloomcrawl.crawl.state.progress import Round, SiteState
from bloomcrawl.crawl.state.records import Name, RecordTable
from bloomcrawl.store.contract import Store

if TYPE_CHECKING:  # `status` reads plans, and starts sooner without the code for site files
    from bloomcrawl.sites import Site


class RoundPlan(Struct, omit_defaults=True):
    """About the site's latest round. Times are seconds from its start, so they hold on any machine's clock."""

    round: int = 0
    skipped: dict[str, float] = {}  # the lists that it leaves out, and when each is due
    started: datetime | None = None  # set with the values below, once the round has ended
    due: dict[str, float] = {}  # of every list
    wait: float = 0  # until the next round
    failed: int = 0  # the site's failed details

    def is_for(self, state: SiteState) -> bool:
        """Whether it was made when the site's latest round ended."""
        return self.started is not None and (self.round, self.started) == (state.round, state.started)


def may_skip_lists(site: "Site") -> bool:
    return site.is_auto and len(site.lists) > 1


def skip_lists(store: Store, rounds: Mapping[str, Round], skipped: Mapping[str, dict[str, float]]) -> None:
    def change(name: Name, plan: RoundPlan | None) -> RoundPlan:
        return RoundPlan(rounds[name[0]].number, skipped[name[0]], failed=plan.failed if plan else 0)

    ROUND_PLANS.update(store, [(name, "") for name in skipped], change)


def round_plans(store: Store, names: Collection[str]) -> dict[str, RoundPlan]:
    return {name: plan for (name, _), plan in ROUND_PLANS.read(store, names).items()} if names else {}


ROUND_PLANS = RecordTable("round-plan", RoundPlan)
