import os
import tempfile
import unittest

from app import db, orders


class Check(unittest.TestCase):
    def test_pages_count_from_one(self):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["ORDERS_DB"] = os.path.join(folder, "orders.db")
            conn = db.connect()
            conn.executemany("INSERT INTO orders VALUES (?, 1, 'paid', 100)", [(1,), (2,), (3,)])
            conn.commit()
            conn.close()
            pages = [orders.list_orders(1, page=n, per_page=2) for n in (1, 2)]
            self.assertEqual([[o["id"] for o in page] for page in pages], [[1, 2], [3]])


unittest.main()
