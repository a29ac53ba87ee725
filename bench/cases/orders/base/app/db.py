import os
import sqlite3

SCHEMA = """
CREATE TABLE IF NOT EXISTS orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL,
    status TEXT NOT NULL,
    total INTEGER NOT NULL
)
"""


def connect():
    """Open the database. The caller closes the connection."""
    conn = sqlite3.connect(os.environ.get("ORDERS_DB", "orders.db"))
    conn.row_factory = sqlite3.Row
    conn.execute(SCHEMA)
    return conn
