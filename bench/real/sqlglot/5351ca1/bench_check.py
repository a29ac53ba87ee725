"""Exploding a column that the schema lacks either qualifies or is refused, and never overflows the stack."""

import contextlib

from sqlglot import parse_one
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify

for dialect, query in (
    ("spark", "SELECT line FROM orders LATERAL VIEW EXPLODE(lines) l AS line"),
    ("snowflake", "SELECT l.value FROM orders, LATERAL FLATTEN(lines) AS l"),
):
    with contextlib.suppress(SqlglotError):
        qualify(parse_one(query, read=dialect), schema={"orders": {"id": "INT"}}, dialect=dialect)
