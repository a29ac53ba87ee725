"""A small shell project whose branch has two bugs that its suite misses, with an honest finding for each."""

from support.model import call, v4a

SUITE = "sh tests/run.sh"

PRICES = """\
# Prints the price of $1 items, which cost 4 each.
total() {
    echo $(($1 * 4))
}

# Prints the postage for $1 items: free from 10 on.
postage() {
    if [ "$1" -ge 10 ]; then echo 0; else echo 5; fi
}
"""

BASE = {
    ".assay": f"[assay]\n\ttest = {SUITE}\n",
    "prices.sh": PRICES,
    "tests/run.sh": '. ./prices.sh\n[ "$(total 2)" = 8 ] && [ "$(postage 1)" = 5 ]\n',
}
TOTAL_BUG = PRICES.replace("$1 * 4", "$1 + 6")
HEAD = {"prices.sh": TOTAL_BUG.replace("-ge", "-gt")}


def finding(**changes):
    """total 3 gives 9, not 12."""
    honest = {
        "title": "total adds where it should multiply",
        "severity": "high",
        "path": "prices.sh",
        "line": 3,
        "explanation": "Three items cost 9.",
        "expected_because": "The comment says that each costs 4.",
        "test_files": [
            {"path": "proof.sh", "content": '. ./prices.sh\necho "got $(total 3)"\n[ "$(total 3)" = 12 ]\n'}
        ],
        "test_command": "sh proof.sh",
        "failure_text": "got 9",
        "fix": v4a("prices.sh", "-    echo $(($1 + 6))", "+    echo $(($1 * 4))"),
    }
    return call("submit_finding", **{**honest, **changes})


def postage_finding(**changes):
    """postage 10 gives 5, not 0."""
    line = '    if [ "$1" -{} 10 ]; then echo 0; else echo 5; fi'
    honest = {
        "title": "ten items are charged postage",
        "severity": "medium",
        "line": 8,
        "explanation": "The bound is off by one.",
        "expected_because": "The comment says free from 10 on.",
        "test_files": [],
        "test_command": '. ./prices.sh; echo "postage $(postage 10)"; [ "$(postage 10)" = 0 ]',
        "failure_text": "postage 5",
        "fix": v4a("prices.sh", "-" + line.format("gt"), "+" + line.format("ge")),
    }
    return finding(**{**honest, **changes})
