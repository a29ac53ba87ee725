import os
import unittest

from app import db, orders


class Check(unittest.TestCase):
    def test_stored_refunds_are_not_revenue(self):
        os.environ["ORDERS_DB"] = ":memory:"
        conn = db.connect()
        conn.execute("INSERT INTO orders VALUES (1, 1, 'paid', 100), (2, 1, 'refunded', 50)")
        stored = [dict(row) for row in conn.execute("SELECT * FROM orders")]
        conn.close()
        self.assertEqual(orders.revenue(stored), 100)


unittest.main()
