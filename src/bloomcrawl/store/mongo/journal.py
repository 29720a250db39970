"""Atomic writes of many documents without transactions, which a standalone MongoDB does not have.

A plan is the list of steps of one write. A writer stores its plan in the journal, and commits it by one conditional
update of the head document. Any client that finds a plan in the head applies it first, so a writer that dies or
freezes blocks nobody.
Each document keeps the serial number of the last plan that wrote it, so a repeated or late step does nothing.
"""

import random
import time
import uuid
from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct, convert
from msgspec.structs import asdict
from pymongo import DeleteMany, ReplaceOne, UpdateOne
from pymongo.database import Database
from pymongo.errors import BulkWriteError

Document = dict[str, Any]

HEAD = {"_id": "head"}
_DUPLICATE_KEY = 11000
# The lock (`turn` in the head) only saves writers from useless planning. No guarantee depends on it, or on clocks.
_LOCK_SECONDS = 5.0


class Step(Struct):
    collection: str
    verb: Literal["replace", "update", "delete"]
    where: Document
    what: Document  # an update's operators, without their `$`


class Journal:
    def __init__(self, database: Database[Document]) -> None:
        self._database = database
        self._head = database.bloomcrawl_store
        self._steps = database.bloomcrawl_journal

    def finish_writes(self) -> Document:
        """Returns the head. Every write up to its clock is then visible."""
        head = self._head.find_one(HEAD)
        assert head
        return self._finish(head)

    def commit(self, plan: Callable[[int], tuple[int, list[Step]]]) -> None:
        """`plan` is given the clock and returns the new one. It is called again if another writer came between."""
        while True:
            head = self._finish(self._take_lock())
            clock, steps = plan(head["clock"])
            if not steps and clock == head["clock"]:
                self._head.update_one(HEAD, {"$set": {"turn": 0}})
                return
            new = {"serial": head["serial"] + 1, "plan": uuid.uuid4().hex}
            if steps:
                self._steps.insert_many([asdict(step) | new for step in steps])
            if self._head.update_one(HEAD | {"serial": head["serial"]}, {"$set": new | {"clock": clock}}).matched_count:
                self._apply(new, steps, {"turn": 0})
                return

    def _take_lock(self) -> Document:
        while True:
            now = time.time()
            is_free = {"turn": {"$not": {"$gt": now - _LOCK_SECONDS, "$lt": now + _LOCK_SECONDS}}}
            if head := self._head.find_one_and_update(HEAD | is_free, {"$set": {"turn": now}}):
                return head
            self.finish_writes()
            time.sleep(random.uniform(0.002, 0.02))

    def _finish(self, head: Document) -> Document:
        if head["plan"]:
            self._apply(head, [convert(step, Step) for step in self._steps.find({"plan": head["plan"]})], {})
        return head

    def _apply(self, head: Document, steps: list[Step], afterwards: Document) -> None:
        serial = head["serial"]
        for collection in sorted({step.collection for step in steps}):
            writes = [_write(step, serial) for step in steps if step.collection == collection]
            try:
                self._database[collection].bulk_write(writes, ordered=False)
            except BulkWriteError as error:
                # A step that was already applied matches nothing, and so tries to insert its document again.
                failures = error.details["writeErrors"] + error.details["writeConcernErrors"]
                if any(failure["code"] != _DUPLICATE_KEY for failure in failures):
                    raise
        self._head.update_one(HEAD | {"serial": serial}, {"$set": {"plan": None} | afterwards})
        self._steps.delete_many({"serial": {"$lte": serial}})  # with those of plans that were never committed


def _write(step: Step, serial: int) -> ReplaceOne[Document] | UpdateOne | DeleteMany:
    where = step.where | {"serial": {"$lt": serial}}
    if step.verb == "replace":
        return ReplaceOne(where, step.what | {"serial": serial}, upsert=True)
    if step.verb == "update":
        operators = {f"${name}": values for name, values in step.what.items()}
        return UpdateOne(where, operators | {"$set": step.what.get("set", {}) | {"serial": serial}}, upsert=True)
    return DeleteMany(where)
