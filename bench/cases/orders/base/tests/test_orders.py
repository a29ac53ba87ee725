import unittest

from app import orders


class OrdersTest(unittest.TestCase):
    def test_order_total(self):
        self.assertEqual(orders.order_total([(250, 2), (1000, 1)]), 1500)

    def test_revenue(self):
        paid = [{"status": "paid", "total": 1500}, {"status": "shipped", "total": 700}]
        self.assertEqual(orders.revenue(paid), 2200)
