import asyncio
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from llama_index.core.storage.chat_store import sql as chat_store
from support.pgbouncer import Pgbouncer
from support.postgres import Postgres

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _close_llamaindex_connections(monkeypatch):
    """Its memories never do, and any resource left open is an error."""
    engines, create = [], chat_store.create_async_engine

    def create_and_note(*arguments, **options):
        engines.append(create(*arguments, **options))
        return engines[-1]

    monkeypatch.setattr(chat_store, "create_async_engine", create_and_note)
    yield
    for engine in engines:
        if engine.dialect.name == "sqlite":
            asyncio.run(engine.dispose())


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("SID_DATA", "../shared/data"))
    if not folder.is_dir():
        pytest.skip("needs the data folder that SID_DATA names")
    return folder


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(autouse=True)
def _tidy_databases():
    with Postgres.tidying():
        yield


@pytest.fixture(scope="session")
def pgbouncer(postgres):
    with Pgbouncer(postgres) as pooler:
        yield pooler


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """A new, empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'sid.db'}"
    return request.getfixturevalue("postgres").new_database()
