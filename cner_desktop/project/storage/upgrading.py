"""Recognises a project file, and brings an older one up to date."""

from pathlib import Path

from cner_desktop.project.errors import DamagedProjectError, ProjectError
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.database import (
    APPLICATION_ID,
    Database,
    DatabaseInMemory,
    not_a_project,
)


def is_current(database: Database) -> bool:
    """False for an older project. Raises for a newer one, and for any other file."""
    with database.read() as connection:
        if connection.exec_driver_sql("PRAGMA application_id").scalar() != APPLICATION_ID:
            raise DamagedProjectError(not_a_project(database.path))
        revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if str(revision) > tables.REVISION:
        raise ProjectError(
            f"{database.path} was saved by a newer CNER Desktop. Update this one to open it."
        )
    return revision == tables.REVISION


def upgrade(database: Database) -> None:
    """Runs the migrations that the file lacks, in one transaction. An empty file gets them all."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    location = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", location.replace("%", "%%"))
    with database.write() as connection:
        connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def upgraded_copy(database: Database) -> Database:
    """For reading an older project without changing its file."""
    try:
        copy = DatabaseInMemory(database)
        upgrade(copy)
    except MemoryError as error:
        raise ProjectError(
            f"{database.path} is of an older format, and too large to read in memory. "
            "Open it in the window once, which upgrades it."
        ) from error
    copy.disconnect()
    copy.read_only = True
    return copy
