from app import db


def list_orders(customer_id, page=1, per_page=20):
    """Return one page of a customer's orders, oldest first. Pages count from 1."""
    conn = db.connect()
    try:
        rows = conn.execute(
            "SELECT * FROM orders WHERE customer_id = ? ORDER BY id LIMIT ? OFFSET ?",
            (customer_id, per_page, (page - 1) * per_page),
        ).fetchall()
    finally:
        conn.close()
    return [dict(row) for row in rows]


def order_total(items):
    """Return the price of (unit price, quantity) pairs."""
    return sum(price * quantity for price, quantity in items)


def revenue(orders):
    """Add up the orders' totals. Refunded orders do not count."""
    return sum(order["total"] for order in orders if order["status"] != "refunded")


def charge(gateway, order):
    """Return the payment's receipt. Raise ConnectionError if the gateway is down."""
    return gateway.charge(order["id"], order["total"])
