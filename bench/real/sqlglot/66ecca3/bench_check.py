"""Changing a ClickHouse table's sorting key is no change to a column."""

import sqlglot

for key in ("(day, site)", "(day, site, visitor)"):
    statement = f"ALTER TABLE visits MODIFY ORDER BY {key}"
    [written] = sqlglot.transpile(statement, read="clickhouse", write="clickhouse")
    assert "".join(written.split()) == "".join(statement.split()), written
