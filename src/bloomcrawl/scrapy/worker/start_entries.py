"""Start entries become requests. An entry stays in Redis until its requests are in the frontier."""

import logging
import secrets
from datetime import UTC, datetime
from hashlib import sha1
from importlib.resources import files

from redis.exceptions import ResponseError

from bloomcrawl.errors import BadInput, Unavailable
from bloomcrawl.frontier.contract import LEASE_SECONDS
from bloomcrawl.logins import without_logins
from bloomcrawl.redis_connection import outages
from bloomcrawl.redis_connection.internals import is_wrong_type
from bloomcrawl.scrapy.outcome import crawl_for
from bloomcrawl.scrapy.spiders import RedisMixin
from bloomcrawl.scrapy.tasks.jobs import StartEntry
from bloomcrawl.spider_state.records import Command, FailedRequest, SpiderRecords

log = logging.getLogger(__name__)


class StartEntries:
    def __init__(self, spider: RedisMixin, records: SpiderRecords) -> None:
        self._spider, self._records = spider, records
        self.key = str(spider.redis_key)
        tagged = "{" in self.key and "}" in self.key
        self._taken = f"{self.key}:taken" if tagged else f"{self.key}:{{{self.key}}}:taken"  # in the same Cluster slot
        self._take = records.client.register_script((files(__package__) / "take_entries.lua").read_bytes())
        self._has_warned = False

    async def take(self) -> tuple[dict[str, bytes], int]:
        """Entries by id, and how many others are still held."""
        spider = self._spider
        arguments = (spider.start_kind, spider.redis_batch_size, secrets.token_hex(8), int(LEASE_SECONDS))
        try:
            held, *taken = await self._take((self.key, self._taken), arguments)
        except ResponseError as error:
            if not is_wrong_type(error):
                raise
            raise BadInput(
                f"{self.key} is not a Redis {spider.start_kind}. See REDIS_START_URLS_AS_SET and _AS_ZSET."
            ) from None
        return {id.decode(): entry for id, entry in zip(taken[::2], taken[1::2], strict=True)}, held

    async def read_config(self) -> None:
        if tag := self._spider.tag_name:
            text = await self._records.client.hget(f"{tag}:json", tag)
            if text is None and not self._has_warned:
                self._has_warned = True
                log.warning("The Redis hash %s:json has no field %s, so start requests are plain GETs.", tag, tag)
            self._spider.configure(text)

    def first_pages(self) -> dict[str, bytes]:
        """The configuration's own `start_urls`. Workers that start together give them the same ids."""
        try:
            urls = [url.encode(self._spider.redis_encoding or "utf-8") for url in self._spider.site_config.first_pages]
        except BadInput as error:
            log.error("%s", error)
            return {}
        return {f"first:{_digest(url)}": url for url in urls}

    def crawl(self, entry_id: str, data: bytes) -> list[Command]:
        """Returns what to tell Redis once the requests are queued."""
        spider, entry = self._spider, StartEntry(id=entry_id)
        try:
            with outages():  # the spider's own code may use Redis
                for request in spider.requests_from(data):
                    crawl_for(spider.crawler, entry, request)
        except Unavailable:
            return []  # it is taken again later
        except BadInput as error:
            entry.fail(str(error))
        except Exception as error:
            entry.raised(error)
        finally:
            entry.ended = True
        failure_id = f"entry:{_digest(data)}"
        command = self._records.unlist_command(spider.name, [failure_id])
        if entry.failure:
            shown = without_logins(data.decode(errors="replace"))[:200]
            log.error("The start entry %r is set aside: %s", shown, entry.failure)
            spider.crawler.stats.inc_value("bloomcrawl/entries_set_aside")
            failure = FailedRequest(failure_id, shown, f"start entry: {entry.failure}", datetime.now(UTC), entry=data)
            command = self._records.list_command(spider.name, failure)
        return [command, ("HDEL", self._taken, entry_id)]


def _digest(data: bytes) -> str:
    return sha1(data, usedforsecurity=False).hexdigest()
