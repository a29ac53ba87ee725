"""A JSON key that is computed stays the key in the SQL that is written for Postgres."""

from sqlglot import exp, parse_one

written = parse_one("SELECT JSON_EXTRACT(doc, prefix || '_id')", read="postgres").sql("postgres")
[selected] = parse_one(written, read="postgres").selects
assert not isinstance(selected, exp.DPipe) and "_id" in written, written
