"""`assay bench mine`, on a history that has one good case and several look-alikes."""

import json

from support.bench import assert_fits
from support.model import finish
from support.shop import BASE, PRICES, TOTAL_BUG, finding

SUITE = "for test in tests/*.sh; do sh -e $test || exit 1; done"
GREETING = "greet() {\n    echo helo\n}\n"


def expect(source, call, value):
    return f'. ./{source}\n[ "$({call})" = {value} ]\n'


def test_a_fix_with_a_test_becomes_a_case_that_runs(assay, repo, model, tmp_path):
    base = repo.commit({**BASE, "greet.sh": GREETING}, "Start")
    culprit = repo.commit({"prices.sh": TOTAL_BUG}, "Tidy the prices")
    reworded = GREETING.replace("echo helo", "echo 'helo'")
    repo.commit({"greet.sh": reworded}, "Quote the greeting")
    fix = repo.commit(
        {"prices.sh": PRICES, "tests/total.sh": expect("prices.sh", "total 5", 20), "NEWS.md": "Mended.\n"},
        "Fix the total",
    )
    repo.commit(
        {"prices.sh": PRICES.replace("$1 * 4", "4 * $1"), "tests/one.sh": expect("prices.sh", "total 1", 4)},
        "Fix the order of the factors",
    )
    repo.commit(
        {
            "prices.sh": PRICES.replace("$1 * 4", "4 * $1").replace("echo 0", "echo 1"),
            "tests/ten.sh": "true\n",
        },
        "Fix the first commit",
    )
    repo.commit(
        {"greet.sh": reworded.replace("helo", "hi"), "tests/hi.sh": expect("greet.sh", "greet", "hi")},
        "Say hi instead",
    )
    repo.commit({"NEWS.md": "Mended!\n"}, "Fix the news")
    repo.write({"untracked": "x"})
    before = repo.state()

    done = assay("bench", "mine", "--test", SUITE, "--out", tmp_path / "mined", status=0)

    assert "1 case from 3 fixes" in done.stdout
    assert "the new test passes there" in done.stderr and "first commit that this clone has" in done.stderr
    [folder] = (tmp_path / "mined").iterdir()
    case = json.loads((folder / "case.json").read_text())
    [bug] = case["bugs"]
    assert (case["base"], case["head"], bug["fixed_by"]) == (base, culprit, fix)
    assert bug["check_files"] == ["tests/total.sh"]
    assert "kept" not in assay("bench", "mine", "--test", SUITE, "--out", tmp_path / "mined", status=0).stderr

    model.script([finding(), finish()])
    flags = ("--cases", tmp_path / "mined", "--out", tmp_path / "out")
    [row] = assay.json("bench", "run", *flags, cwd=tmp_path, status=0)["models"]
    assert (row["bugs"], row["found"], row["fixed"]) == (1, 1, 1)
    assert "Tidy the prices" in model.brief()
    for later in ("Fix the total", "total.sh", fix[:12]):
        assert later not in json.dumps(model.requests)
    assert repo.state() == before and not (repo.path / ".git/assay").exists()


def test_a_bug_that_is_older_than_the_blamed_commit_is_no_case(assay, repo, tmp_path):
    wrong, right = (f"word={word}\n" + "\n" * 8 for word in ("helo", "hello"))
    repo.commit({"word.sh": wrong, "tests/none.sh": "true\n"}, "Start")
    repo.commit({"word.sh": wrong + "# A remark.\n"}, "Add a remark")
    repo.commit({"word.sh": right, "tests/word.sh": expect("word.sh", "echo $word", "hello")}, "Spell it")

    done = assay("bench", "mine", "--test", SUITE, "--grep", "^spell", "--out", tmp_path / "mined", status=0)

    assert "the bug is older than that commit" in done.stderr
    assert "0 cases from 1 fix " in done.stdout


def test_only_a_pass_on_the_parent_shows_that_the_bug_is_new(assay, repo, tmp_path):
    """Each fix rewrites a line that the blamed commit wrote, so it cannot apply to the parent."""

    def source(body):
        return f"def is_name(text):\n    return {body}\n"

    def tests(**claims):
        methods = (f"    def test_{name}(self):\n        assert {claim}\n" for name, claim in claims.items())
        return "import unittest\nfrom names import is_name\nclass Names(unittest.TestCase):\n" + "".join(
            methods
        )

    def mine(parent, out):
        plain, empty = {"plain": "is_name('a')"}, {"empty": "not is_name('')"}
        repo.commit({"names.py": source(parent), "test_names.py": tests(**plain)}, "Start")
        repo.commit(
            {"names.py": source("text.strip().isalpha()"), "test_names.py": tests(**plain, **empty)},
            "Refuse the empty name",
        )
        repo.commit(
            {
                "names.py": source("text.isalpha()"),
                "test_names.py": tests(**plain, **empty, newline="not is_name('a\\n')"),
            },
            "Fix names that end in a newline",
        )
        flags = ("--commits", 1, "--test", "python3 -m unittest -v", "--out", out)
        done = assay("bench", "mine", *flags, status=0)
        assert_fits(done.stdout, done.stderr)
        return done

    old = mine("all(c.isalpha() for c in text.strip())", "../old")
    assert "0 cases" in old.stdout and "the bug is older than that commit" in old.stderr
    # The blamed commit's own test fails on this parent, which must not hide that the new one passes.
    assert "1 case" in mine("all(c.isalpha() for c in text)", "../" + "new" * 15).stdout
