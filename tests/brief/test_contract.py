"""Imports in AGENTS.md, and contracts that cannot be read. The model is scripted."""

import re

import pytest
from support.changes import review
from support.shop import BASE, HEAD, finding

CHANGE = {"pkg/a.py": "a = 1\n"}
IMPORTS = [
    "@{}",
    "See @{} for more.",
    "Follow @{}.",
    "- Style: @./{}, always",
    "* @{} - how to write",
    "(see @{})",
    "**@{}**",
    "_@{}_",
    "| tests | @{}#running |",
    "`make` first, then @{}:12",
    "[@{}](elsewhere)",
    "@/{}",
    "规则见@{}。",
    "@{}—the rules",
]
MENTIONS = ["`@{}`", "``a ` @{}``", "```sh\ncat @{}\n```", "~~~\n```\n@{}\n~~~", "ann@{}", "\\@{}"]


def test_imports_are_followed_wherever_they_stand_but_in_code(repo, model):
    lines = {f"rules/r{n}.txt": line for n, line in enumerate(MENTIONS + IMPORTS)}
    rules = {path: f"Rule of {path}!\n" for path in lines}
    contract = "".join(line.format(path) + "\n" for path, line in lines.items())
    report = review(repo.branch({**rules, "AGENTS.md": contract}, CHANGE))

    assert [line for path, line in lines.items() if rules[path] in model.brief()] == IMPORTS
    assert set(contract.splitlines()) <= set(model.brief().splitlines())
    assert not any("AGENTS.md" in notice for notice in report["notices"])


def test_imports_are_found_beside_the_file_or_from_the_root(repo, model):
    base = {
        "pkg/AGENTS.md": "Read @near.md, @docs/far.md and @a\\ b.md\n@../docs/Style Guide.md\n",
        "pkg/near.md": "Near rule; also @deeper.md and @AGENTS.md.\n",
        "pkg/deeper.md": "Deeper rule.\n",
        "pkg/a b.md": "Escaped rule.\n",
        "near.md": "Wrong rule.\n",
        "docs/far.md": "Far rule.\n",
        "docs/Style Guide.md": "Spaced rule.\n",
    }
    review(repo.branch(base, CHANGE))
    rules = ["Near rule", "Deeper rule", "Far rule", "Escaped rule", "Spaced rule", "Wrong rule"]
    assert [model.brief().count(rule) for rule in rules] == [1, 1, 1, 1, 1, 0]


def test_a_long_contract_is_cut_to_what_bears_on_the_change_and_every_other_line_is_placed(repo, model):
    story = "## Chapter {0}\n\n" + "The office was painted that year, and lunch came at noon. " * 9 + "\n\n"
    chapters = [story.format(n) for n in range(120)]
    chapters[70] += (
        "- Invoices round half up.\n- Parcels weigh in grams.\n\n```\n# no heading\n\nmake\n```\n\n"
    )
    chapters[110] += "A name must never be empty.\n\n@more.md\n"
    files = {
        "AGENTS.md": "".join(chapters),
        "more.md": "".join(chapters[:20]),
        "pkg/AGENTS.md": "Use cents.\n",
    }
    report = review(repo.branch(files, {"pkg/a.py": "def invoiceTotal():\n    return 1\n"}))
    contract = model.brief().partition("# The project")[0]

    assert len(contract) < 7 * 1024 and '`read` them with tree "base"' in contract
    assert all(
        rule in contract for rule in ["## Chapter 70\n", "round half up", "never be empty", "Use cents"]
    )
    assert re.search(r"left out: AGENTS.md \d+-\d+: Chapter \d+; Chapter", contract)
    assert any("where to read the rest" in notice for notice in report["notices"])

    def left_out(gap):
        return "".join(files[gap[1]].splitlines(keepends=True)[int(gap[2]) - 1 : int(gap[3])])

    restored = re.sub(r"\[left out: (\S+) (\d+)-(\d+).*\]\n", left_out, contract)
    assert all(text.strip() in restored for text in chapters[:110] + chapters[111:-1])
    assert restored.count("The office") == 9 * 140


def test_an_import_that_is_missing_or_too_large_gets_a_notice(repo, model):
    contract = "Ask @ann about @types/node. See @gone.md, @huge.json and @small.md.\n"
    base = {"AGENTS.md": contract, "huge.json": "[1]\n" * 80000, "small.md": "Small rule.\n"}
    gone, huge = (notice for notice in review(repo.branch(base, CHANGE))["notices"] if "AGENTS.md" in notice)
    assert "gone.md" in gone and "huge.json" in huge
    assert "Small rule." in model.brief()


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"\0GITCRYPT\0" + bytes(range(200)), "encrypted"),
        (b"U2FsdGVkX19zYWx0c2FsdA==\n", "encrypted"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 3\n", "Git LFS"),
        ("Rule.\n".encode("utf-16-le"), "save it as UTF-8"),
        (bytes(300000), "save it as UTF-8"),
    ],
    ids=["git-crypt", "transcrypt", "lfs", "utf-16", "binary"],
)
def test_a_contract_that_cannot_be_read_is_named_and_the_code_is_reviewed(repo, model, saved, cause):
    repo.branch({**BASE, "AGENTS.md": saved, "CLAUDE.md": "Second choice.\n"}, HEAD)
    model.script([finding()])
    [notice] = (notice for notice in review(repo, status=1)["notices"] if "AGENTS.md" in notice)
    assert cause in notice
    assert "Second choice." in model.brief() and "AGENTS.md" not in model.brief()
    assert len(model.challenges) == 1
