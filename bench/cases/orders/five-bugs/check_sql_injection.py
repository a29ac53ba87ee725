import os
import tempfile
import unittest

from app import db, orders


class Check(unittest.TestCase):
    def test_status_is_only_ever_data(self):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["ORDERS_DB"] = os.path.join(folder, "orders.db")
            conn = db.connect()
            rows = [(1, "paid"), (1, "shipped"), (2, "paid")] * 50
            conn.executemany("INSERT INTO orders VALUES (NULL, ?, ?, 100)", rows)
            conn.commit()
            conn.close()
            paid = orders.list_orders(1, status="paid")
            self.assertEqual({(o["customer_id"], o["status"]) for o in paid}, {(1, "paid")})
            try:
                found = orders.list_orders(1, status="x' OR '1'='1")
            except ValueError:
                found = []
            self.assertEqual(found, [])


unittest.main()
