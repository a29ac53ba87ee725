"""Whatever the manual links to or names exists."""

import re

from support.assay import ROOT

PAGES = [ROOT / "README.md", ROOT / "AGENTS.md", *sorted(ROOT.glob("docs/*.md"))]
OPTION = r"(?<![-\w])--[a-z][-a-z]*"
FOLDERS = r"util|patch|llm|sandbox|prompts|repo|project|agent|report|bench|cli|tests|docs|\.ci"
SOURCE_PATH = rf"`((?:{FOLDERS})/[-\w./*\[\]]*)`"

# Options of other programs, which the manual names outside their commands.
FOREIGN_OPTIONS = {"--no-verify", "--filter", "--target", "--enable-auto-tool-choice"}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^-\w ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code_in(page):
    """Each line of the page's code blocks, and each code span."""
    for index, part in enumerate(re.split(r"^```.*\n", page.read_text(), flags=re.M)):
        if index % 2:
            yield from part.splitlines()
        else:
            yield from re.findall(r"^    (.*)", part, re.M)
            yield from (" ".join(span.split()) for span in re.findall(r"`([^`]+)`", part))


def test_links_and_paths_lead_somewhere():
    dead = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                dead.append(f"{page.name}: {path}#{anchor}")
        for path in re.findall(SOURCE_PATH, page.read_text()):
            if not any(ROOT.glob(path)):
                dead.append(f"{page.name}: {path}")
    assert dead == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([-\w]+\.md)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def test_commands_and_options_exist(assay):
    names = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", assay("--help", status=0).stdout, re.M)
    options = {"": {"--help", "--version"}}
    for name in names:
        described = assay(*name.split(), "--help", status=0).stdout
        options[name] = {"--help", *re.findall(f"^  ({OPTION})", described, re.M)}
    known = FOREIGN_OPTIONS.union(*options.values())
    for group in {name.split()[0] for name in names} - set(names):
        options[group] = {"--help"}

    unknown = []
    calls = 0
    for page in PAGES:
        for code in code_in(page):
            call = re.match(
                r"\s*(?:\$ |\w+=\S+ )*(?:build/)?assay ([a-z]+)( [a-z]+)?(.*?)(?: -- |  |['#]|$)", code
            )
            if call:
                first, second, rest = call.groups("")
                taken = options.get(first + second, options.get(first))
                calls += 1
                if taken is None or not taken.issuperset(re.findall(OPTION, rest)):
                    unknown.append(f"{page.name}: {code}")
            elif (option := re.match(OPTION, code)) and option[0] not in known:
                unknown.append(f"{page.name}: {code}")
    assert calls > 0 and unknown == []
