/* project/environment/version.h: version numbers, and ranges of them in the spellings that projects use. */
#pragma once

#include "util/buf.h"

/* A version is its major, minor and patch numbers in one integer, so that versions compare as integers. */
#define VERSION_MINOR UINT64_C(1000000)
#define VERSION_MAJOR (VERSION_MINOR * VERSION_MINOR)
#define VERSION_ENDLESS UINT64_MAX

/* The versions from `low` up to, but not including, `high`. */
struct version_interval {
	uint64_t low, high;
};

#define RANGE_INTERVALS 16

/* Intervals in rising order that do not touch. All zero holds no version. */
struct version_range {
	struct version_interval intervals[RANGE_INTERVALS];
	size_t len;
};

/* The name on conda-forge of a tool that goes by several: "nodejs" for "node". Any other name is its own. */
const char *version_tool(const char *name);

/* The version that starts `text`, or 0. `tool` matters because Java's 1.8 is 8. */
uint64_t version_parse(const char *text, const char *tool);

/* Appends "3.12.4", "3.12" or "22": zeros at the end are left out. */
void version_print(struct buf *out, uint64_t version);

/*
 * Reads a range as PEP 440, npm, Poetry, Maven, conda or a version manager spells it. A partial version such
 * as "3.12" stands for all that start so. False if `text` is no range, such as "nightly", or is too
 * intricate.
 */
bool range_parse(struct version_range *out, const char *text, const char *tool);

struct version_range range_between(uint64_t low, uint64_t high);
struct version_range range_intersect(const struct version_range *a, const struct version_range *b);
bool range_has(const struct version_range *range, uint64_t version);

/* The smallest interval around a range, widened to whole multiples of `low_step` and `high_step`. */
struct version_interval range_bounds(const struct version_range *range, uint64_t low_step,
				     uint64_t high_step);

/* Appends a range that is not empty as conda spells it: ">=3.12,<3.13". Every version is no text at all. */
void range_print(struct buf *out, const struct version_range *range);
