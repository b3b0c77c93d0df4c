"""The public face of the SQL store."""

import time
from datetime import timedelta

import sqlalchemy as sa

from sid._checks import brief_repr
from sid.stores._family import Family
from sid.stores._sql.database import Database, engine_for
from sid.stores._sql.family import SqlFamily
from sid.stores._sql.schema import DOCUMENTS, FAMILIES, SHOWN, whole_family

MAX_NAME_CHARS = 500


class SqlStore:
    """Keeps families in SQLite or PostgreSQL, for any number of threads and processes.

    It connects, and creates its tables, when first used. An engine that is passed in is the
    store's from then on.
    """

    def __init__(self, url: str | sa.URL | sa.Engine) -> None:
        self._database = Database(url if isinstance(url, sa.Engine) else engine_for(url))

    def family(self, name: str) -> Family:
        return SqlFamily(self._database, _checked(name))

    def delete_family(self, name: str) -> None:
        """Delete a family's documents and ids, if it has any."""
        self._delete_where(FAMILIES.c.name == _checked(name))

    def delete_idle(self, longer_than: timedelta) -> int:
        """Delete the families that nothing has read or written for this long, and count them."""
        if not isinstance(longer_than, timedelta) or longer_than < timedelta(0):
            raise ValueError(
                f"longer_than must be a timedelta, 0 or more; got {brief_repr(longer_than)}"
            )
        return self._delete_where(FAMILIES.c.used_at < time.time() - longer_than.total_seconds())

    def _delete_where(self, condition: sa.ColumnElement[bool]) -> int:
        # A few at a time, so that no writer waits long.
        some = sa.select(FAMILIES.c.name).where(condition).limit(200)
        # The condition is repeated because a family may be used while we wait for its lock.
        statement = FAMILIES.delete().where(FAMILIES.c.name.in_(some), condition)

        def work(connection: sa.Connection) -> int:
            names = connection.scalars(statement.returning(FAMILIES.c.name)).all()
            for table in (DOCUMENTS, SHOWN) if names else ():
                connection.execute(table.delete().where(whole_family(table).in_(names)))
            return len(names)

        return sum(iter(lambda: self._database.transact(work), 0))

    def close(self) -> None:
        """Close the open connections. The store reconnects if it is used again."""
        self._database.close()

    def __repr__(self) -> str:
        return f"SqlStore({str(self._database.engine.url.set(query={}))!r})"


def _checked(name: str) -> str:
    if not (isinstance(name, str) and 0 < len(name) <= MAX_NAME_CHARS and name.isprintable()):
        raise ValueError(
            f"a family's name needs 1 to {MAX_NAME_CHARS} printable characters, "
            f"got {brief_repr(name)}"
        )
    return name
