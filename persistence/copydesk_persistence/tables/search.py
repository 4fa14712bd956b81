"""The tables of search. None has a foreign key: the indexer must hear of a purged item first."""

import sqlalchemy as sa

from copydesk_persistence.tables.columns import db, required

states = db.Table(
    "search_states",
    required("item_id", sa.Uuid, primary_key=True),
    required("state", sa.Text, index=True),
    required("reason", sa.Text),
)
file_texts = db.Table(
    "search_file_texts",
    required("item_id", sa.Uuid, primary_key=True),
    required("digest", sa.Text),
    required("text", sa.Text),
)
passages = db.Table(
    "search_passages",
    required("item_id", sa.Uuid, primary_key=True),
    required("index_name", sa.Text, primary_key=True),
    required("key", sa.Text, primary_key=True),
    required("version", sa.Integer),
    required("title", sa.Text),
    required("heading", sa.Text),
    required("text", sa.Text),
)
