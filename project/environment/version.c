#include "project/environment/version.h"

#include "util/strvec.h"

#define LONGEST_RANGE 512
#define YEAR_SECONDS 31556952

const char *version_tool(const char *name)
{
	static const char *const aliases[][2] = {
		{"node", "nodejs"},    {"golang", "go"}, {"java", "openjdk"}, {"jdk", "openjdk"},
		{"python3", "python"}, {"mvn", "maven"}, {"cargo", "rust"},   {"dotnet-core", "dotnet"},
	};

	for (size_t i = 0; i < COUNT(aliases); i++)
		if (streq(name, aliases[i][0]))
			return aliases[i][1];
	return name;
}

struct version_range range_between(uint64_t low, uint64_t high)
{
	return (struct version_range){{{low, high}}, low < high};
}

/* Keeps the intervals in order and apart. False if there is no room. */
static bool add_interval(struct version_range *range, struct version_interval added)
{
	struct version_interval *items = range->intervals;
	size_t first = 0, end;

	while (first < range->len && items[first].high < added.low)
		first++;
	for (end = first; end < range->len && items[end].low <= added.high; end++)
		added = (struct version_interval){MIN(added.low, items[end].low),
						  MAX(added.high, items[end].high)};
	if (first == end && range->len == RANGE_INTERVALS)
		return false;
	memmove(items + first + 1, items + end, (range->len - end) * sizeof(*items));
	items[first] = added;
	range->len = first + 1 + range->len - end;
	return true;
}

struct version_range range_intersect(const struct version_range *a, const struct version_range *b)
{
	struct version_range both = {0};

	for (size_t i = 0; i < a->len; i++)
		for (size_t j = 0; j < b->len; j++) {
			struct version_interval shared = {MAX(a->intervals[i].low, b->intervals[j].low),
							  MIN(a->intervals[i].high, b->intervals[j].high)};

			if (shared.low < shared.high)
				add_interval(&both, shared);
		}
	return both;
}

bool range_has(const struct version_range *range, uint64_t version)
{
	for (size_t i = 0; i < range->len; i++)
		if (range->intervals[i].low <= version && version < range->intervals[i].high)
			return true;
	return false;
}

/* The first multiple of `step` above `version`. */
static uint64_t next_step(uint64_t version, uint64_t step)
{
	return version - version % step + step;
}

struct version_interval range_bounds(const struct version_range *range, uint64_t low_step, uint64_t high_step)
{
	if (!range->len)
		return (struct version_interval){0};
	uint64_t low = range->intervals[0].low, high = range->intervals[range->len - 1].high;

	return (struct version_interval){low - low % low_step,
					 high == VERSION_ENDLESS ? high : next_step(high - 1, high_step)};
}

void version_print(struct buf *out, uint64_t version)
{
	for (uint64_t step = VERSION_MAJOR; step == VERSION_MAJOR || version; step /= VERSION_MINOR) {
		buf_printf(out, step == VERSION_MAJOR ? "%u" : ".%u", (unsigned)(version / step));
		version %= step;
	}
}

void range_print(struct buf *out, const struct version_range *range)
{
	for (size_t i = 0; i < range->len; i++) {
		struct version_interval interval = range->intervals[i];

		if (interval.low) {
			buf_puts(out, i ? "|>=" : ">=");
			version_print(out, interval.low);
		}
		if (interval.high != VERSION_ENDLESS) {
			buf_puts(out, interval.low ? ",<" : "<");
			version_print(out, interval.high);
		}
	}
}

/* A version that may stop short. It stands for all from `low` up to `low + step`. */
struct partial {
	uint64_t low, step;
};

/* Reads "v3.12.x" or "3.13.0rc1". What follows the third number, such as a build's, is passed over. */
static bool read_partial(struct partial *out, const char **at, const char *tool)
{
	const char *text = *at + (**at == 'v');

	if (streq(tool, "openjdk") && starts_with(text, "1.") && isdigit((unsigned char)text[2]))
		text += 2;
	*out = (struct partial){0};
	for (uint64_t step = VERSION_MAJOR; step && isdigit((unsigned char)*text); step /= VERSION_MINOR) {
		char *end;
		uint64_t number = strtoull(text, &end, 10);

		*out = (struct partial){out->low + MIN(number, VERSION_MINOR - 1) * step, step};
		text = end + (*end == '.');
	}
	*at = text + strcspn(text, " \t,|<>=!~^)]");
	return out->step;
}

uint64_t version_parse(const char *text, const char *tool)
{
	struct partial version;

	return text && read_partial(&version, &text, tool) ? version.low : 0;
}

static bool eat(const char **at, const char *word)
{
	*at += strspn(*at, " \t");
	if (!starts_with(*at, word))
		return false;
	*at += strlen(word);
	*at += strspn(*at, " \t");
	return true;
}

/* The versions that `sign` admits before a partial version. */
static struct version_range compare(const char *sign, struct partial version, const char *tool)
{
	uint64_t low = version.low, high = low + version.step;
	/* For npm, ">18" starts at 19. For Python, ">3.8" starts at 3.8.1. */
	uint64_t above = streq(tool, "python") ? low + 1 : high;

	if (streq(sign, ">=") || streq(sign, ">"))
		return range_between(sign[1] ? low : above, VERSION_ENDLESS);
	if (streq(sign, "<=") || streq(sign, "<"))
		return range_between(0, sign[1] ? high : low);
	if (streq(sign, "~=") || streq(sign, "~>"))
		high = next_step(low, version.step == 1 ? VERSION_MINOR : VERSION_MAJOR);
	if (streq(sign, "~"))
		high = next_step(low, MAX(version.step, VERSION_MINOR));
	if (streq(sign, "^"))
		high = next_step(low,
				 low >= VERSION_MAJOR ? VERSION_MAJOR : MAX(version.step, VERSION_MINOR));
	if (!streq(sign, "!="))
		return range_between(low, high);
	struct version_range others = range_between(0, low);

	add_interval(&others, (struct version_interval){high, VERSION_ENDLESS});
	return others;
}

/* Reads the rest of Maven's "[17,21)" or "[3.9.1]", after the bracket that opens it. */
static bool read_brackets(struct version_range *out, const char **at, bool closed, const char *tool)
{
	struct partial first, last;

	read_partial(&first, at, tool);
	last = first;
	if (eat(at, ","))
		read_partial(&last, at, tool);
	bool inclusive = eat(at, "]");

	*out = range_between(first.low + !closed,
			     last.step ? last.low + (inclusive ? last.step : 0) : VERSION_ENDLESS);
	return inclusive || eat(at, ")");
}

static bool read_comparison(struct version_range *out, const char **at, const char *tool)
{
	const char *const *sign =
		STRINGS("===", "==", ">=", "<=", "!=", "~=", "~>", "=", ">", "<", "~", "^", "");
	struct partial first, last;

	if (eat(at, "["))
		return read_brackets(out, at, true, tool);
	if (eat(at, "("))
		return read_brackets(out, at, false, tool);
	while (!eat(at, *sign))
		sign++;
	*out = range_between(0, VERSION_ENDLESS);
	if (eat(at, "*") || eat(at, "x"))
		return true;
	if (!read_partial(&first, at, tool))
		return false;
	*out = compare(*sign, first, tool);
	if (**sign || !eat(at, "- "))
		return true;
	bool ends = read_partial(&last, at, tool);

	*out = range_between(first.low, last.low + last.step);
	return ends;
}

/* Comparisons side by side must all hold. A comma before a bracket starts one of Maven's alternatives. */
static bool read_alternative(struct version_range *out, const char **at, const char *tool)
{
	*out = range_between(0, VERSION_ENDLESS);
	do {
		struct version_range next;

		if (!read_comparison(&next, at, tool))
			return false;
		*out = range_intersect(out, &next);
		eat(at, ",");
	} while (**at && !strchr("|[(", **at));
	return true;
}

/* The newest Node with long-term support. Each October adds one, and from 27 on the numbers go up by one. */
static uint64_t newest_lts(void)
{
	uint64_t year = 1970 + (uint64_t)(time(NULL) - YEAR_SECONDS / 6 * 5) / YEAR_SECONDS;

	return year <= 2026 ? 2 * (year - 2013) : year - 2000;
}

/* Reads what follows "lts": nothing, or a slash and then a star, "-1" or a code name such as "jod". */
static bool read_lts(struct version_range *out, const char *rest)
{
	static const char *const names[] = {"argon",   "boron",	   "carbon", "dubnium", "erbium",  "fermium",
					    "gallium", "hydrogen", "iron",   "jod",	"krypton", "lithium"};

	rest += *rest == '/' || *rest == '-';
	for (size_t i = 0; i < COUNT(names); i++)
		if (!strcasecmp(rest, names[i])) {
			*out = range_between((4 + 2 * i) * VERSION_MAJOR, (5 + 2 * i) * VERSION_MAJOR);
			return true;
		}
	/* The release before the newest is as good: most projects that say "lts" last ran on it. */
	*out = range_between((newest_lts() - (*rest == '-' ? 4 : 2)) * VERSION_MAJOR, VERSION_ENDLESS);
	return !*rest || strchr("*-", *rest);
}

/*
 * Passes over the maker in "temurin-17.0.2" and "openjdk64-17", and the prefix in "go1.22" and "python-3.12".
 */
static const char *without_prefix(const char *text, const char *tool)
{
	const char *dash = strchr(text, '-');

	if (streq(tool, "openjdk") && isalpha((unsigned char)*text))
		for (; dash; dash = strchr(dash + 1, '-'))
			if (isdigit((unsigned char)dash[1]))
				return dash + 1;
	if (streq(tool, "python") && starts_with(text, "cpython"))
		text++;
	if (!starts_with(text, tool))
		return text;
	text += strlen(tool);
	return text + (*text == '-' || *text == '@');
}

bool range_parse(struct version_range *out, const char *text, const char *tool)
{
	static const char *const newest[] = {"latest", "stable", "oldstable", "current", "node"};
	const char *at = without_prefix(text, tool);

	*out = range_between(0, VERSION_ENDLESS);
	if (name_index(newest, COUNT(newest), text) >= 0)
		return true;
	if (streq(tool, "nodejs") && starts_with(text, "lts"))
		return read_lts(out, text + strlen("lts"));
	*out = (struct version_range){0};
	do {
		struct version_range alternative;

		if (strlen(text) > LONGEST_RANGE || !read_alternative(&alternative, &at, tool))
			return false;
		for (size_t i = 0; i < alternative.len; i++)
			if (!add_interval(out, alternative.intervals[i]))
				return false;
	} while (eat(&at, "||") || eat(&at, "|") || *at);
	return true;
}
