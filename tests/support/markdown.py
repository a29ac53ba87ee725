"""Reads Markdown as GitHub does, with its own parser, to see whether anything in it would act."""

import re
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options

OUR_TAGS = {"h2", "h3", "p", "strong", "code", "pre", "details", "summary", "sub", "ul", "li", "blockquote"}

# What a forge turns into a notification or a link, in rendered text outside code.
ACTIVE = re.compile(r"@\w|#\d|\bGH-\d|://|www\.|:\w+:|\$\S.*\$|\b[0-9a-f]{7,40}\b", re.I)

# What a terminal or a CI runner acts on.
OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]|##\[|##vso\[|^\s*::", re.M)

HOSTILE = [
    *[
        "@octocat",
        "@acme/team",
        "#12",
        "acme/shop#12",
        "GH-12",
        "0123abcd9",
        ":tada:",
        "$x$",
        "a@example.com",
    ],
    *["<img src=x>", "</details>", "<!--", "-->", "&#64;octocat", "&lt;", "<https://example.com>"],
    *["[a](https://example.com)", "![a](x)", "[a]: x", "[^1]", "www.example.com", "https://example.com"],
    *["`", "``", "\n```\n", "\n~~~\n", "`" * 90, "\n" + "`" * 300 + "\n", "\\", "*a*", "_a_", "~~a~~", "|"],
    *["\n# ", "\n> ", "\n1. ", "\n- [ ] ", "\n---\n", "\n===\n", "\n/close", "\n\n", "\r", "    ", "{0}"],
    *["\n::error::x", "\n\u00a0::error::x", "##[error]x", "##vso[task.complete]", "%0A::error::x"],
    *["\x1b[2J", "\x9b2J", "\u202e", '\n<!-- assay {"summary":true,"format":9} -->\n'],
]


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self.code, self.comments = [], "", [], []
        self._in_code = False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.prose += " "
        if tag == "code":
            self._in_code = True
            self.code.append("")

    def handle_endtag(self, tag):
        self.tags.append(f"/{tag}")
        self._in_code &= tag != "code"

    def handle_data(self, data):
        if self._in_code:
            self.code[-1] += data
        else:
            self.prose += data

    def handle_comment(self, data):
        self.comments.append(data)


def assert_inert(markdown, markers=0):
    page = Page(markdown)
    assert {tag.lstrip("/") for tag in page.tags} <= OUR_TAGS
    assert page.tags.count("details") == page.tags.count("/details")
    assert len(page.comments) == markers
    assert not ACTIVE.search(page.prose)
    assert not OBEYED.search(markdown)
    return page
