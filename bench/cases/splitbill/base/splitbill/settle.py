"""Suggests the payments that would clear a group's debts."""


def transfers(group):
    """Return (debtor, creditor, cents) triples. Nothing is recorded in the group."""
    owed = group.balances()
    payments = []
    while any(owed.values()):
        debtor = min(owed, key=owed.get)
        creditor = max(owed, key=owed.get)
        cents = min(-owed[debtor], owed[creditor])
        owed[debtor] += cents
        owed[creditor] -= cents
        payments.append((debtor, creditor, cents))
    return payments
