import unittest

from app import orders, views


class Gateway:
    def __init__(self, failures):
        self.failures = failures

    def charge(self, order_id, total):
        self.failures -= 1
        if self.failures >= 0:
            raise ConnectionError("the gateway is down")
        return "receipt"


class Check(unittest.TestCase):
    def test_a_failed_payment_is_not_paid(self):
        order = {"id": 1, "total": 100}
        self.assertEqual(orders.charge(Gateway(1), order), "receipt")
        self.assertFalse(views.pay(Gateway(100), order)["paid"])


unittest.main()
