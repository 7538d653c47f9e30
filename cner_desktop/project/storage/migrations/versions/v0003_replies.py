"""Replies to comments, and to proposals."""

from alembic import op
from sqlalchemy import Boolean, Column, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("comments", Column("addressee", Text))
    op.execute(
        "UPDATE rivals SET row = json_set(row, '$.addressee', NULL) WHERE table_name = 'comments'"
    )
    stamps = ("version_vector", "changed_at", "changed_by")
    op.create_table(
        "proposal_replies",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in stamps),
        Column("deleted", Boolean, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("author", "addressee", "wish", "text")),
    )
