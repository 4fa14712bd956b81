import hashlib

import sqlalchemy as sa


def lock_number(name: str) -> int:
    """Advisory locks are named by numbers."""
    return int.from_bytes(hashlib.sha256(f"copydesk {name}".encode()).digest()[:8], signed=True)


def take_turn(connection: sa.Connection, name: str) -> None:
    """Wait for the lock, and hold it until the transaction ends."""
    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(lock_number(name))))
