"""The tables, and their version."""

from collections.abc import Callable

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

SCHEMA_VERSION = 1

METADATA = sa.MetaData()
VERSION = sa.Table("sid_schema", METADATA, sa.Column("version", sa.Integer, primary_key=True))
FAMILIES = sa.Table(
    "sid_families",
    METADATA,
    sa.Column("name", sa.Text, primary_key=True),
    # Seconds since the epoch.
    sa.Column("used_at", sa.Double, nullable=False, index=True),
)
DOCUMENTS = sa.Table(
    "sid_documents",
    METADATA,
    sa.Column("family", sa.Text),
    sa.Column("id", sa.Text),
    # A digest of `data_id`, which may be too long to index.
    sa.Column("key", sa.Text, nullable=False),
    # JSON held as text, since PostgreSQL's JSON types refuse NUL and reorder keys.
    sa.Column("data_id", sa.Text, nullable=False),
    sa.Column("record", sa.Text, nullable=False),
    sa.PrimaryKeyConstraint("id", "family"),
    sa.UniqueConstraint("key", "family"),
)
SHOWN = sa.Table(
    "sid_shown",
    METADATA,
    sa.Column("family", sa.Text),
    sa.Column("id", sa.Text),
    sa.Column("span_start", sa.Integer),
    sa.Column("span_end", sa.Integer),
    sa.PrimaryKeyConstraint("id", "family", "span_start", "span_end"),
)


def whole_family(table: sa.Table) -> sa.ColumnElement[str]:
    """The family's name, in the one form that is indexed for finding all of its rows.

    PostgreSQL takes a family that is new to its statistics for an empty one. Given any index that
    starts with the plain column, it would walk the whole family to look up a few ids.
    """
    return table.c.family + sa.literal_column("''", sa.Text)


sa.Index("ix_sid_documents_family", whole_family(DOCUMENTS))
sa.Index("ix_sid_shown_family", whole_family(SHOWN))
# On PostgreSQL, names with one prefix are neighbours only in this order. SQLite has no other.
NAME_IN_BYTE_ORDER = FAMILIES.c.name.collate("C")
NAME_INDEX = sa.Index("ix_sid_families_name_bytes", NAME_IN_BYTE_ORDER)

# Each dialect has its own class for `ON CONFLICT`.
INSERTS: dict[str, Callable[[sa.Table], postgresql.Insert | sqlite.Insert]] = {
    "postgresql": postgresql.insert,
    "sqlite": sqlite.insert,
}
