from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, time, timedelta

import pytest

from bloomcrawl.crawl.state.progress import LISTS
from bloomcrawl.monitor.service.auto.first_estimates import first_estimates
from bloomcrawl.sites import load_sites
from bloomcrawl.store import open_store
from tests.support.portal_shapes import Categories


@pytest.mark.slow
def test_each_list_starts_from_the_weekdays_of_its_own_notices(project, make_portal):
    portal = make_portal(Categories())
    project.add(portal, every="auto")
    project.crawl()
    (site,) = load_sites([project.sites])
    now = datetime.combine(max(each.day for each in portal.listed) + timedelta(1), time(), UTC)
    with closing(open_store(project.store)) as store:
        lists = {name: progress for (_, name), progress in LISTS.read(store).items()}
        found = first_estimates(store, site, lists, now)
    for name, values in site.lists.items():
        days = Counter(each.day.weekday() for each in portal.listed if each.category == values["category"])
        assert found[name].by_day.rows == [days[day] for day in range(7)]
        assert not any(found[name].by_hour.hours)
