"""The tables. A change here needs a migration and a higher `STORE_FORMAT`.

Keys are random, so each new one dirties a page of its index. Only `keys` and `link_lists` have such an index
at full size, and they are narrow. The other tables are ordered by numbers of the clock, and so grow at their ends.
"""

from typing import NamedTuple


class ColumnType(NamedTuple):
    """Its name in each kind of database."""

    sqlite: str
    postgresql: str
    mysql: str


def _varchar(length: int) -> ColumnType:
    return ColumnType(*[f"VARCHAR({length})"] * 3)


KEY = ColumnType("BLOB", "BYTEA", "BINARY(16)")
BYTES = ColumnType("BLOB", "BYTEA", "LONGBLOB")
NUMBER = ColumnType("INTEGER", "BIGINT", "BIGINT")  # only INTEGER makes a primary key SQLite's rowid
DOUBLE = ColumnType("DOUBLE", "DOUBLE PRECISION", "DOUBLE")
BOOLEAN = ColumnType("BOOLEAN", "BOOLEAN", "BOOLEAN")
TEXT = ColumnType("TEXT", "TEXT", "LONGTEXT")
NAME, ISO_DAY, ISO_TIME = _varchar(255), _varchar(10), _varchar(32)
BINARY = KEY, BYTES

Columns = dict[str, ColumnType]


class Table:
    def __init__(self, name: str, primary_key: Columns, /, **columns: ColumnType) -> None:
        self.name = f"bloomcrawl_{name}"
        self.primary_key = list(primary_key)
        self.columns = primary_key | columns

    def __str__(self) -> str:
        return self.name

    def as_(self, alias: str, *names: str) -> Columns:
        """These columns, or all, for a query. After an alias, no database takes a name for a reserved word."""
        return {f"{alias}.{name}": self.columns[name] for name in names or self.columns}


store = Table("store", {"id": NAME}, clock=NUMBER)  # one row, whose lock lets one writer in at a time
format_version = Table("format", {"version_num": _varchar(32)})  # Alembic's version table
keys = Table("keys", {"key": KEY}, listed=NUMBER)  # a key that is not in `missing_details` is complete
missing_details = Table(
    "debts",  # the name in format 1
    {"listed": NUMBER},
    key=KEY,
    site=NAME,
    first_seen=ISO_TIME,
    backfill=BOOLEAN,
    cursor=NUMBER,  # of its failed notice, or 0 while pending
    failure=TEXT,
    failures=NUMBER,
    due_round=NUMBER,
    url=TEXT,
    row=BYTES,
)
notices = Table(
    "notices",
    {"cursor": NUMBER},
    listed=NUMBER,
    key=KEY,
    site=NAME,
    day=ISO_DAY,
    first_seen=ISO_TIME,
    backfill=BOOLEAN,
    complete=BOOLEAN,
    revision=NUMBER,
    id=TEXT,
    url=TEXT,
    title=TEXT,
    published=TEXT,
)
# Apart from the notices, so that filtering by day or URL does not read gigabytes of text.
bodies = Table("bodies", {"cursor": NUMBER}, attachments=TEXT, fields=TEXT, body=TEXT, body_html=TEXT)
# Apart from the notices, so that a store of format 1 gets it at once, however large it is.
tenders = Table(
    "tenders",
    {"listed": NUMBER},
    kind=TEXT,
    project_number=TEXT,
    project_name=TEXT,
    buyer=TEXT,
    agency=TEXT,
    province=TEXT,
    city=TEXT,
    budget=DOUBLE,
    currency=TEXT,
    deadline=TEXT,
    winners=TEXT,
    award_amount=DOUBLE,
    arrived=NUMBER,
    traits=BYTES,
    project=KEY,
    duplicate_of=KEY,
    open_until=NUMBER,
)
link_lists = Table("links", {"name": KEY}, members=BYTES)
versions = Table("versions", {"key": KEY, "revision": NUMBER}, replaced=ISO_TIME, row=BYTES)
sites = Table("sites", {"site": NAME}, notices=NUMBER, failed=NUMBER, pending=NUMBER, last_new=ISO_TIME)
days = Table("days", {"day": ISO_DAY, "site": NAME}, notices=NUMBER)
records = Table("records", {"id": KEY}, kind=NAME, site=NAME, name=TEXT, version=NUMBER, data=BYTES)

TABLES = (
    store,
    format_version,
    keys,
    missing_details,
    notices,
    bodies,
    tenders,
    link_lists,
    versions,
    sites,
    days,
    records,
)
CLUSTERED = keys, days, link_lists  # SQLite stores these in the order of their primary key
INDEXES = {
    "bloomcrawl_debts_by_site": (missing_details, ["site", "key"]),
    "bloomcrawl_notices_by_listed": (notices, ["listed"]),
    "bloomcrawl_notices_by_site": (notices, ["site", "cursor"]),
    "bloomcrawl_records_by_site": (records, ["kind", "site"]),
}
