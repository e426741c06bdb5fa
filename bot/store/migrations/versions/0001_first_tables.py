"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "dechaff_guilds",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("floors", sa.JSON(), nullable=False),
        sa.Column("braked", sa.Boolean(), nullable=False),
        sa.Column("greeted", sa.Boolean(), nullable=False),
        sa.Column("left_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "dechaff_activity",
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("screened", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["guild_id"], ["dechaff_guilds.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("guild_id", "day", "language"),
    )
    op.create_table(
        "dechaff_cases",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("channel_id", sa.BigInteger(), nullable=False),
        sa.Column("action", sa.Integer(), nullable=False),
        sa.Column("enforced", sa.Boolean(), nullable=False),
        sa.Column("category", sa.Text(), nullable=False),
        sa.Column("margin", sa.Double(), nullable=False),
        sa.Column("doubt", sa.Double(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("signals", sa.JSON(), nullable=False),
        sa.Column("words", sa.JSON(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("resolved_by", sa.BigInteger(), nullable=True),
        sa.Column("change_id", sa.Integer(), nullable=True),
        sa.Column("reported_by", sa.BigInteger(), nullable=True),
        sa.Column("appealed_by", sa.BigInteger(), nullable=True),
        sa.Column("appeal", sa.Text(), nullable=True),
        sa.Column("card_channel_id", sa.BigInteger(), nullable=True),
        sa.Column("card_id", sa.BigInteger(), nullable=True),
        sa.Column("card_due", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["guild_id"], ["dechaff_guilds.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("dechaff_cases_by_status", "dechaff_cases", ["guild_id", "status", "doubt"])
    op.create_index("dechaff_cases_by_time", "dechaff_cases", ["guild_id", "at"])
    op.create_index("dechaff_cases_card_due", "dechaff_cases", ["card_due"])
    op.create_index("ix_dechaff_cases_expires_at", "dechaff_cases", ["expires_at"])
    op.create_table(
        "dechaff_changes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("by", sa.BigInteger(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("detail", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["guild_id"], ["dechaff_guilds.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("dechaff_changes_by_time", "dechaff_changes", ["guild_id", "at"])
    op.create_table(
        "dechaff_erasure_requests",
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["guild_id"], ["dechaff_guilds.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("guild_id", "user_id"),
    )
    op.create_table(
        "dechaff_lessons",
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("taught_by", sa.BigInteger(), nullable=True),
        sa.Column("taught_at", sa.Double(), nullable=False),
        sa.Column("author_id", sa.BigInteger(), nullable=True),
        sa.Column("channel_id", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["guild_id"], ["dechaff_guilds.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("guild_id", "key"),
    )
    op.create_index("dechaff_lessons_by_time", "dechaff_lessons", ["guild_id", "taught_at"])
    op.create_table(
        "dechaff_marks",
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("author_id", sa.BigInteger(), nullable=False),
        sa.Column("channel_id", sa.BigInteger(), nullable=False),
        sa.Column("marked_by", sa.BigInteger(), nullable=False),
        sa.Column("marked_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["guild_id"], ["dechaff_guilds.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("guild_id", "key"),
    )
    op.create_index("ix_dechaff_marks_expires_at", "dechaff_marks", ["expires_at"])
    op.create_table(
        "dechaff_settings",
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("scope", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["guild_id"], ["dechaff_guilds.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("guild_id", "scope", "key"),
    )
    op.create_table(
        "dechaff_files",
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["dechaff_cases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("case_id", "message_id", "position"),
    )
    op.create_table(
        "dechaff_history",
        sa.Column("change_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("taught_by", sa.BigInteger(), nullable=True),
        sa.Column("taught_at", sa.Double(), nullable=True),
        sa.Column("author_id", sa.BigInteger(), nullable=True),
        sa.Column("channel_id", sa.BigInteger(), nullable=True),
        sa.Column("new_label", sa.Text(), nullable=True),
        sa.Column("new_taught_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["change_id"], ["dechaff_changes.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("change_id", "key"),
    )
    op.create_table(
        "dechaff_messages",
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("channel_id", sa.BigInteger(), nullable=False),
        sa.Column("author_id", sa.BigInteger(), nullable=False),
        sa.Column("author_name", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("parts", sa.JSON(), nullable=False),
        sa.Column("attachments", sa.JSON(), nullable=False),
        sa.Column("lost", sa.JSON(), nullable=False),
        sa.Column("condemned", sa.Boolean(), nullable=False),
        sa.Column("wanted", sa.Boolean(), nullable=False),
        sa.Column("present", sa.Boolean(), nullable=False),
        sa.Column("live_ids", sa.JSON(), nullable=False),
        sa.Column("due", sa.Boolean(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["dechaff_cases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("case_id", "id"),
    )
    op.create_index("ix_dechaff_messages_author_id", "dechaff_messages", ["author_id"])
    op.create_index("ix_dechaff_messages_due", "dechaff_messages", ["due"])
    op.create_index("ix_dechaff_messages_id", "dechaff_messages", ["id"])
    op.create_table(
        "dechaff_penalties",
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("strike_until", sa.Double(), nullable=False),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("timeout_wanted", sa.Double(), nullable=True),
        sa.Column("timeout_given", sa.Double(), nullable=True),
        sa.Column("timeout_by", sa.BigInteger(), nullable=True),
        sa.Column("banned", sa.Boolean(), nullable=False),
        sa.Column("due", sa.Boolean(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["dechaff_cases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("case_id", "user_id"),
    )
    op.create_index("ix_dechaff_penalties_due", "dechaff_penalties", ["due"])
    op.create_index("ix_dechaff_penalties_user_id", "dechaff_penalties", ["user_id"])
