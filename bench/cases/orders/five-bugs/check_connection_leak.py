import os
import sqlite3
import tempfile
import unittest

from app import db, orders


class Check(unittest.TestCase):
    def test_connections_are_closed(self):
        opened = []
        connect = db.connect

        def remember():
            opened.append(connect())
            return opened[-1]

        db.connect = remember
        with tempfile.TemporaryDirectory() as folder:
            os.environ["ORDERS_DB"] = os.path.join(folder, "orders.db")
            orders.list_orders(1)
            self.assertTrue(opened)
            for conn in opened:
                with self.assertRaises(sqlite3.ProgrammingError):
                    conn.execute("SELECT 1")


unittest.main()
