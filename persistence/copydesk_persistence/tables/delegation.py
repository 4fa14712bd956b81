"""What subagents have spent, once for every agent whose budgets it counts in."""

import sqlalchemy as sa

from copydesk_persistence.tables.columns import Moment, db, required

delegated_usage = db.Table(
    "delegated_usage",
    required("agent_id", sa.Uuid, primary_key=True),
    required("hour", Moment, primary_key=True),
    required("run_id", sa.Uuid, primary_key=True, index=True),
    required("is_own", sa.Boolean, primary_key=True),  # If so, the table `usage` has it under this agent too.
    required("tokens", sa.BigInteger),
    required("cost", sa.Float),
)
