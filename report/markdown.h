/* report/markdown.h: the report in Markdown, and the parts of it that a pull request's comments reuse. */
#pragma once

#include "report/report.h"

#define TITLE_LIMIT 200
#define PATH_LIMIT 400
#define PROSE_LIMIT 2000
#define FIX_LIMIT 12000

/* One line, with no ending: severity or verdict, title and place. */
void markdown_headline(struct buf *out, const struct finding *finding);

/* The claim, its evidence and its fix, in at most 45,000 bytes. A `suggestion` stands in for the diff. */
void markdown_finding(struct buf *out, const struct finding *finding, const char *suggestion);

struct layout {
	size_t limit; /* in bytes; findings that do not fit are shortened, then counted */
	bool folded;  /* each finding's evidence is behind a click */
	bool show_dropped;
	struct span aside; /* Markdown to follow the findings */
};

void markdown_report(struct buf *out, const struct record *record, const struct layout *layout);
