"""`assay cache`."""


def test_clearing_the_cache_loses_no_run(assay, shop, tmp_path):
    report = assay.review(status=0)
    assert "trees" in assay("cache", status=0).stdout
    assay("cache", "clear", status=0)
    assert not list((tmp_path / "cache/assay").glob("*/*/*/"))
    assert assay.json("show")["id"] == report["id"]
    assay.review("--no-cache", status=0)
