"""A family's statements. Each is built once, since building one costs more than running it."""

from typing import Any

import sqlalchemy as sa

from sid.stores._sql.schema import DOCUMENTS, FAMILIES, INSERTS, SHOWN, whole_family

# Use keeps a family from going idle, but need not be written down every time.
FRESH_SECONDS = 1.0

_FAMILY = sa.bindparam("own", type_=sa.Text)
_NOW = sa.bindparam("now", type_=sa.Double)
_OWN_ROW = FAMILIES.c.name == _FAMILY


def _among(column: sa.Column[str], *wanted: sa.ColumnElement[Any]) -> sa.Select[Any]:
    values: sa.BindParameter[str] = sa.bindparam("values", expanding=True)
    return sa.select(*wanted).where(column.table.c.family == _FAMILY, column.in_(values))


_USED_AT = sa.select(FAMILIES.c.used_at).where(_OWN_ROW).scalar_subquery()
_RECORD = (DOCUMENTS.c.id, DOCUMENTS.c.record, _USED_AT.label("used_at"))

IDS_BY_KEY = _among(DOCUMENTS.c.key, DOCUMENTS.c.key, DOCUMENTS.c.id)
TAKEN_IDS = _among(DOCUMENTS.c.id, DOCUMENTS.c.id)
RECORDS_BY_KEY = _among(DOCUMENTS.c.key, *_RECORD)
RECORDS_BY_ID = _among(DOCUMENTS.c.id, *_RECORD)
SPANS_BY_ID = _among(SHOWN.c.id, SHOWN.c.id, SHOWN.c.span_start, SHOWN.c.span_end)
DATA_IDS = sa.select(DOCUMENTS.c.id, DOCUMENTS.c.data_id).where(whole_family(DOCUMENTS) == _FAMILY)
# A family's row is written with its first document, and deleted with its last.
EXISTS = sa.select(FAMILIES.c.used_at).where(_OWN_ROW)
ADD_DOCUMENT = DOCUMENTS.insert()

# Whoever has the row locked is touching it, or deleting it.
_UNLOCKED = sa.select(FAMILIES.c.name).where(_OWN_ROW).with_for_update(skip_locked=True)
TOUCH_UNLESS_LOCKED = FAMILIES.update().where(FAMILIES.c.name.in_(_UNLOCKED)).values(used_at=_NOW)
# These two lock the family's row: its writers queue there, and cannot deadlock later.
TOUCH = FAMILIES.update().where(_OWN_ROW).values(used_at=_NOW)
CREATE_OR_TOUCH = {
    dialect: insert(FAMILIES)
    .values(name=_FAMILY, used_at=_NOW)
    .on_conflict_do_update(
        index_elements=["name"],
        set_={"used_at": _NOW},
        where=FAMILIES.c.used_at < _NOW - sa.literal_column(str(FRESH_SECONDS)),
    )
    for dialect, insert in INSERTS.items()
}


def _add_spans(dialect: str, id_: Any, start: Any, end: Any) -> sa.Executable:
    is_known = sa.exists().where(DOCUMENTS.c.family == _FAMILY, DOCUMENTS.c.id == id_)
    spans = sa.select(_FAMILY, id_, start, end).where(is_known)
    return INSERTS[dialect](SHOWN).from_select(list(SHOWN.c), spans).on_conflict_do_nothing()


_SPAN_PARTS: dict[str, Any] = {"shown_id": sa.Text, "start": sa.Integer, "end": sa.Integer}
ADD_SPAN_ON_SQLITE = _add_spans(
    "sqlite", *(sa.bindparam(name, type_=kind) for name, kind in _SPAN_PARTS.items())
)
# PostgreSQL would plan the statement anew for each row, so it gets whole columns.
_COLUMNS = (sa.cast(sa.bindparam(name), sa.ARRAY(kind)) for name, kind in _SPAN_PARTS.items())
_SPANS = sa.func.unnest(*_COLUMNS).table_valued(*_SPAN_PARTS).render_derived()
ADD_SPANS_ON_POSTGRESQL = _add_spans("postgresql", *_SPANS.c)
