from app import orders


def history(customer_id, params):
    """GET /orders, for the customer who is signed in."""
    page = int(params.get("page", 1))
    found = orders.list_orders(customer_id, page=page)
    return {"page": page, "orders": found, "spent": orders.revenue(found)}


def pay(gateway, order):
    """POST /pay. The gateway charges each order id at most once."""
    try:
        receipt = orders.charge(gateway, order)
    except ConnectionError:
        return {"paid": False}
    return {"paid": True, "receipt": receipt}
