"""Alembic's entry point. The caller owns the transaction, so a migration is whole or absent."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
