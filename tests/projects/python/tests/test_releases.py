from releases import latest


def test_latest():
    assert latest(["1.2.0", "1.3.0", "1.1.0"]) == "1.3.0"
