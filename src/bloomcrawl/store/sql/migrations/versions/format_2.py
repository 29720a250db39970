"""Adds the tables of tender facts and links. They start empty, and `bloomcrawl facts` fills them."""

from typing import Any

from alembic import op
from sqlalchemy import BINARY, BigInteger, Column, Double, Integer, LargeBinary, Text

revision = "2"
down_revision = "1"

_LONGEST_VALUE = 2**32 - 1  # MySQL picks LONGTEXT and LONGBLOB for this length
KEY = LargeBinary().with_variant(BINARY(16), "mysql")
NUMBER = BigInteger().with_variant(Integer(), "sqlite")
TEXT = Text().with_variant(Text(_LONGEST_VALUE // 4), "mysql")
BYTES = LargeBinary().with_variant(LargeBinary(_LONGEST_VALUE), "mysql")


def upgrade() -> None:
    # On MySQL an earlier attempt may have been killed halfway.
    options: dict[str, Any] = {"mysql_engine": "InnoDB", "mysql_charset": "utf8mb4", "mysql_collate": "utf8mb4_bin"}
    names = "kind", "project_number", "project_name", "buyer", "agency", "province", "city"
    op.create_table(
        "bloomcrawl_tenders",
        Column("listed", NUMBER, primary_key=True, autoincrement=False),
        *(Column(name, TEXT) for name in names),
        Column("budget", Double()),
        Column("currency", TEXT),
        Column("deadline", TEXT),
        Column("winners", TEXT),
        Column("award_amount", Double()),
        Column("arrived", NUMBER),
        Column("traits", BYTES),
        Column("project", KEY),
        Column("duplicate_of", KEY),
        Column("open_until", NUMBER),
        if_not_exists=True,
        **options,
    )
    op.create_table(
        "bloomcrawl_links",
        Column("name", KEY, primary_key=True, autoincrement=False),
        Column("members", BYTES),
        if_not_exists=True,
        sqlite_with_rowid=False,
        **options,
    )
