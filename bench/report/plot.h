/* bench/report/plot.h: cost per review against bugs fixed, as inline SVG. */
#pragma once

#include "bench/summary.h"

/* Appends a <figure>. Its colours come from the page's style sheet. */
void plot_render(struct buf *out, const struct summary *summary);

/* Appends untrusted bytes as one line of text, for an element or a quoted attribute. */
void html_escape(struct buf *out, struct span bytes);
