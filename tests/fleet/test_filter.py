"""The fleet's filter follows the store, and `bloomcrawl filter` shows and rebuilds it."""

import asyncio
import json
from contextlib import closing, suppress

import pytest

from bloomcrawl.bloom import BloomFilter, FilterDamaged
from bloomcrawl.crawl.services.backend import open_backend
from bloomcrawl.crawl.services.shared_filter import FillProgress
from bloomcrawl.store import open_store
from tests.fleet.waiting import ends, stored
from tests.support.crawl_fixtures import wait_until

KEY = "bloomcrawl:filter"


def keys_in(location):
    with closing(open_store(location)) as store:
        return [key for batch in store.keys(after=b"") for key in batch]


def comes_to_hold(client, keys):
    """Keys admitted during a rebuild may stay out until they are listed again, so only earlier ones are asked for."""

    def is_filled():
        with suppress(FilterDamaged):
            shared = BloomFilter(client, KEY)
            return all(shared.contains_many(keys)) and FillProgress.of(shared.note).done

    wait_until(is_filled, "the filter to be filled")


def lose_a_segment(client):
    assert client.delete(min(client.keys(f"{KEY}:*")))


def lose_the_segments(client):
    """All of them, since a worker meets a lost one only when a key falls into it."""
    assert client.delete(*client.keys(f"{KEY}:*"))


def lose_it_all(client):
    assert client.delete(*client.keys(f"{KEY}*"))


@pytest.mark.parametrize("harm", [lose_the_segments, lose_it_all])
def test_a_running_worker_rebuilds_a_harmed_filter(
    fleet, shared_redis, start_worker, hand_over, make_portal, assert_stored, harm
):
    fleet.add(portal := make_portal(notices=80))
    assert fleet.problems() == ""
    start_worker()
    comes_to_hold(shared_redis.client, keys := keys_in(fleet.store))
    harm(shared_redis.client)
    portal.publish(3)
    hand_over()
    assert_stored(stored(fleet, 83), portal)
    comes_to_hold(shared_redis.client, keys)
    assert len(portal.visits("detail")) == 83


def test_a_filter_from_another_store_is_rebuilt(fleet, shared_redis, start_worker, make_portal):
    fleet.add(make_portal(seed="former"))
    assert fleet.problems() == ""
    fleet.run("filter", "--rebuild")
    fleet.store, fleet.redis = str(fleet.folder / "other.db"), None
    fleet.add(make_portal(notices=12))
    assert fleet.problems() == ""
    fleet.redis = shared_redis.url
    worker = start_worker()
    comes_to_hold(shared_redis.client, keys_in(fleet.store))
    assert BloomFilter(shared_redis.client, KEY).stats().keys == 12
    assert "another store" in worker.said.read_text()


def test_a_filter_that_takes_every_key_for_present_drops_no_notice(fleet, shared_redis, portal, assert_stored):
    fleet.add(portal)
    assert fleet.problems() == ""
    fleet.run("filter", "--rebuild")
    for segment in shared_redis.client.keys(f"{KEY}:*"):
        shared_redis.client.setrange(segment, 0, b"\xff" * shared_redis.client.strlen(segment))
    assert "never added" in BloomFilter(shared_redis.client, KEY)
    portal.publish(15)
    assert fleet.problems() == ""
    assert_stored(fleet.records(), portal)


def test_the_command_shows_the_figures_and_repairs_damage(fleet, shared_redis, portal):
    assert "no filter yet" in fleet.run("filter", status=1).stderr
    fleet.add(portal)
    assert fleet.problems() == ""
    lose_a_segment(shared_redis.client)
    assert "--rebuild" in fleet.run("filter", status=1).stderr
    shown = fleet.run("filter", "--rebuild").stdout
    assert all(label in shown for label in ("keys             25\n", "size", "fill", "estimated error"))
    figures = json.loads(fleet.run("filter", "--json").stdout)
    assert (figures["keys"], figures["filled"], figures["fill"]) == (25, True, 25 / 100_000_000)
    assert figures["bytes"] == pytest.approx(
        sum(map(shared_redis.client.strlen, shared_redis.client.keys(f"{KEY}:*"))), rel=0.01
    )
    assert figures["estimated_error"] < figures["error_rate"] == 1e-3


def test_the_command_shows_another_filter_and_refuses_what_it_cannot_do(project, redis_url, shared_redis):
    BloomFilter(shared_redis.client, "spiders").add_many(["a", "b"])
    assert json.loads(project.run("filter", "--redis", redis_url, "--key", "spiders", "--json").stdout)["keys"] == 2
    assert "--redis" in project.run("filter", status=2).stderr
    assert "bloomcrawl.db" in project.run("filter", "--redis", redis_url, "--rebuild", status=2).stderr


def test_a_rebuild_while_workers_run(fleet, shared_redis, start_worker, make_portal, crawl_halfway, assert_stored):
    fleet.add(portal := make_portal(notices=600))
    start_worker()
    crawl, release = crawl_halfway(portal)
    fleet.run("filter", "--rebuild")
    keys = keys_in(fleet.store)
    release()
    fleet.run("filter", "--rebuild")
    ends(crawl)
    assert_stored(fleet.records(), portal)
    assert len(portal.visits("detail")) == 600
    comes_to_hold(shared_redis.client, keys)


def test_a_crawl_does_without_a_filter_that_has_no_room(project, own_redis, portal, assert_stored):
    project.redis = own_redis.url
    own_redis.client.config_set("maxmemory", own_redis.client.info("memory")["used_memory"] + 3_000_000)
    project.add(portal)
    assert "the store answers alone" in project.run("crawl", "sites").stderr
    portal.publish(3)
    assert project.problems() == ""
    assert_stored(project.records(), portal)
    assert len(portal.visits("detail")) == 28


async def test_an_interrupted_filling_goes_on_where_it_stopped(project, redis_url, portal, monkeypatch):
    monkeypatch.setattr("bloomcrawl.store.notice_reads._KEY_BATCH", 10)
    project.add(portal)
    await asyncio.to_thread(project.crawl)

    batches = []

    def die_at_the_second(batch):
        batches.append(batch)
        if len(batches) == 2:
            raise InterruptedError

    async with open_backend(project.store, redis_url) as backend:
        with pytest.raises(InterruptedError):
            await backend.shared_filter.fill(die_at_the_second)
    async with open_backend(project.store, redis_url) as backend:
        assert not await backend.shared_filter.fill(), "the first one's claim still holds"
        batches.clear()
        assert await backend.shared_filter.fill(batches.append, take_over=True)
        assert batches == [10, 5]
        assert all(await backend.shared_filter.filter.contains_many(keys_in(project.store)))
