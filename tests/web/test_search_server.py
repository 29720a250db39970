"""The dashboard with `--search`."""

import json

from bloomcrawl.search.criteria import Query
from bloomcrawl.search.opening import open_index
from bloomcrawl.search.query import search
from tests.support.crawl_fixtures import wait_until
from tests.support.database_servers import PASSWORD
from tests.support.search_server import TlsFront
from tests.support.store_samples import key, notice


def test_search_and_export_on_a_server_and_through_its_outage(project, city, store, serve, opensearch, search_name):
    def check_results():
        page, export = dashboard.get("/notices?q=盾构"), dashboard.get("/notices.jsonl?q=盾构")
        assert (page.status, json.loads(export.body)["key"]) == (200, key(1).hex())
        assert key(1).hex() in page.text
        assert PASSWORD not in page.text + dashboard.process.said.read_text()

    store.add_rows([notice(1, "b", body="盾构机"), notice(2, "b")])
    with TlsFront(opensearch) as front:
        dashboard = serve("--search", front.url(search_name))
        index = open_index(project.store, store, opensearch.url(search_name))
        wait_until(lambda: search(index, Query()).indexed == len(city.listed) + 2)
        check_results()
        front.stop()
        check_results()
    assert "does not answer" in dashboard.process.said.read_text()
    assert not list(project.folder.glob("*.search"))
