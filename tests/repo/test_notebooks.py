"""A notebook is reviewed by its code cells. The model is scripted."""

import json

import pytest
from support.changes import reasons, review
from support.model import call, v4a
from support.shop import finding

GOOD, BAD = 'mean = sales["total"] / count\n', 'mean = count / sales["total"]\n'


def notebook(line, plot="AAAA", prose="Sales", indent=1):
    output = {"output_type": "display_data", "data": {"image/png": plot, "text/plain": ['a "plot"\\']}}
    source = ['sales, count = {"total": 8}, 2\n', line, "print(mean)"]
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": [prose]},
        {"cell_type": "code", "metadata": {}, "outputs": [output], "source": source},
        {"source": "done = True", "cell_type": "code"},
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=indent) + "\n"


def format_3(line):
    return json.dumps({"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": line}]}]})


def test_code_is_shown_with_the_files_line_numbers_whatever_the_outputs_weigh(repo, model):
    head = notebook(BAD, plot="B" * (17 << 20))
    repo.branch(
        {"a.ipynb": notebook(GOOD), ".gitattributes": "*.ipynb linguist-generated\n"}, {"a.ipynb": head}
    )
    assert reasons(review(repo)) == {"a.ipynb": None}
    number = head.splitlines().index(f"    {json.dumps(BAD)},") + 1
    assert f"-|{GOOD}{number}+|{BAD}{number + 1} |print(mean)\n" in model.brief()
    assert "BBBB" not in model.brief() and "Sales" not in model.brief()


def test_every_form_of_notebook_is_read(repo, model):
    base = {"flat.ipynb": notebook(GOOD, indent=None), "old.ipynb": format_3(GOOD), "mended.ipynb": "<<<<<<<"}
    head = {
        "flat.ipynb": notebook(BAD, indent=None),
        "old.ipynb": format_3(BAD),
        "mended.ipynb": notebook(BAD),
    }
    head["new.ipynb"] = "\ufeff" + notebook(BAD).replace("\n", "\r\n")
    assert set(reasons(review(repo.branch(base, head))).values()) == {None}
    assert model.brief().count(f"+|{BAD}") == 4


def test_numbers_that_only_python_writes_do_not_hide_the_code(repo, model):
    line = 'print("NaN", Infinity)\n'
    plot = [float("nan"), float("inf"), {"low": float("-inf")}]
    repo.branch({"a.ipynb": notebook(GOOD)}, {"a.ipynb": notebook(line, plot)})
    assert reasons(review(repo)) == {"a.ipynb": None}
    assert f"+|{line}" in model.brief()


def test_a_change_to_outputs_or_prose_is_summarised(repo, model):
    repo.branch({"a.ipynb": notebook(GOOD)}, {"a.ipynb": notebook(GOOD, "BBBB", "Costs", indent=2)})
    assert "no code changed" in reasons(review(repo))["a.ipynb"]
    assert not model.requests


@pytest.mark.parametrize(
    "broken",
    ["<<<<<<< ours\n" + notebook(BAD), "{}", '{"cells": [{"cell_type": "code", "source": [1]}]}', bytes(500)],
    ids=["conflict", "no cells", "no source", "binary"],
)
def test_what_is_no_notebook_does_not_pass_as_reviewed(repo, broken):
    repo.branch({"a.ipynb": notebook(GOOD)}, {"a.ipynb": broken})
    report = review(repo, status=3)
    assert "a.ipynb" in report["reason"] and "assay.skip" in reasons(report)["a.ipynb"]


def test_a_bug_in_a_cell_is_proven_and_fixed(repo, model, assay):
    repo.branch({"a.ipynb": notebook(GOOD)}, {"a.ipynb": notebook(BAD, plot="B" * 90000)})
    proof = "import json\nexec(''.join(json.load(open('a.ipynb'))['cells'][1]['source']))\nassert mean == 4\n"

    def quote_the_json_line(_):
        line = next(line for line in model.answers()[0].splitlines() if "count / " in line).partition("|")[2]
        fix = v4a("a.ipynb", f"-{line}", f"+    {json.dumps(GOOD)},")
        files = [{"path": "proof.py", "content": proof}]
        return [
            finding(
                path="a.ipynb",
                test_files=files,
                test_command="python3 proof.py",
                failure_text="0.25",
                fix=fix,
            )
        ]

    model.script([call("read", path="a.ipynb")], quote_the_json_line)
    assay("review", status=1)
    assay("apply", status=0)
    assert repo.read("a.ipynb") == notebook(GOOD, plot="B" * 90000)
