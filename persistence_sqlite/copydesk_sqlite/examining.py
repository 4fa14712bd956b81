"""What `copydesk doctor` asks of SQLite. Nothing here writes."""

import sqlalchemy as sa


def damage(connection: sa.Connection) -> list[str]:
    faults = [row[0] for row in connection.exec_driver_sql("PRAGMA quick_check(3)") if row[0] != "ok"]
    orphaned = {row[0] for row in connection.exec_driver_sql("PRAGMA foreign_key_check")}
    return faults + [f"rows of {table} refer to rows that are gone" for table in sorted(orphaned)]
