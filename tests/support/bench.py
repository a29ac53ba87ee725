"""Tiny benchmark cases, made of the project in shop.py."""

import difflib
import json
import unicodedata

from support.model import finish, text_of
from support.shop import BASE, HEAD, PRICES, SUITE, TOTAL_BUG


def unified(before, after):
    lines = []
    for path, text in after.items():
        old = before.get(path, "").splitlines(True)
        lines += difflib.unified_diff(
            old, text.splitlines(True), f"a/{path}" if old else "/dev/null", f"b/{path}"
        )
    return "".join(lines)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def add_case(root, name, message, head, **fields):
    case = {
        "format": 1,
        "message": message,
        "tree": "../base",
        "change": "change.diff",
        "test": SUITE,
        **fields,
    }
    write(root / "shop" / name, {"case.json": json.dumps(case), "change.diff": unified(BASE, head)})


def shop_cases(root):
    """shop/cheaper, a control, and shop/two-bugs. The cases' own test command must win over .assay's."""
    write(root / "shop/base", {**BASE, ".assay": "[assay]\ntest = exit 1\n"})
    add_case(root, "cheaper", "Lower the bar for free postage", {"prices.sh": PRICES.replace("10", "8")})
    bugs = [
        {
            "name": "wrong-total",
            "check_files": ["check-total.sh"],
            "check_command": "sh check-total.sh",
            "fix": "total.diff",
        },
        {
            "name": "wrong-postage",
            "check_command": '. ./prices.sh; [ "$(postage 10)" = 0 ]',
            "fix": "postage.diff",
        },
    ]
    add_case(root, "two-bugs", "Tidy the prices", HEAD, bugs=bugs)
    files = {
        "check-total.sh": '. ./prices.sh\n[ "$(total 5)" = 20 ]\n',
        "total.diff": unified(HEAD, {"prices.sh": PRICES.replace("-ge", "-gt")}),
        "postage.diff": unified(HEAD, {"prices.sh": TOTAL_BUG}),
    }
    write(root / "shop/two-bugs", files)
    return root


def by_model(model, findings):
    """Scripts first turns by (model, a word of the commit message), in whatever order reviews come."""

    def turn(request):
        brief = text_of(request["input"][0]) if len(request["input"]) == 1 else ""
        matches = (
            calls for (name, word), calls in findings.items() if name == request["model"] and word in brief
        )
        return [*next(matches, []), finish()]

    model.script(*[turn] * 100)


def assert_fits(*texts):
    """No line takes more than 80 columns of a terminal."""
    for line in "\n".join(texts).splitlines():
        assert sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line) <= 80, line
