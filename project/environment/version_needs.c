#include "project/environment/version_needs.h"

uint64_t version_series(const struct toolchain *tool)
{
	return tool->by_major ? VERSION_MAJOR : VERSION_MINOR;
}

/* Whether `declared` is a range of this tool's versions with this weight. */
static bool read_range(struct version_range *out, const struct declared_version *declared,
		       const struct toolchain *tool, enum version_weight weight)
{
	return declared && declared->weight == weight && streq(version_tool(declared->tool), tool->package) &&
	       range_parse(out, declared->range, tool->package);
}

/*
 * Any release of a pin's series will do from the pinned minor version on. So will any later series of some
 * tools.
 */
static struct version_range like_pinned(const struct version_range *pinned, const struct toolchain *tool)
{
	struct version_interval bounds = range_bounds(pinned, VERSION_MINOR, version_series(tool));

	return range_between(bounds.low, tool->compatible ? VERSION_ENDLESS : bounds.high);
}

/* Whatever lies between the oldest and the newest series that CI tests will do. Empty if it tests none. */
static struct version_range like_tested(const struct version_needs *needs)
{
	uint64_t series = version_series(needs->tool), low = VERSION_ENDLESS, high = 0;
	struct version_range tested;

	EACH(declared, &needs->declared->versions)
		if (read_range(&tested, declared, needs->tool, VERSION_TESTED) && tested.len) {
			struct version_interval bounds = range_bounds(&tested, VERSION_MINOR, series);

			low = MIN(low, bounds.low);
			high = needs->tool->compatible ? VERSION_ENDLESS : MAX(high, bounds.high);
		}
	return range_between(low, high);
}

struct version_needs version_needs_of(const struct declarations *declared, const struct toolchain *tool)
{
	struct version_needs needs = {tool, declared, range_between(0, VERSION_ENDLESS)};
	struct version_range range, wish = like_tested(&needs);

	EACH(version, &declared->versions) {
		if (!streq(version_tool(version->tool), tool->package))
			continue;
		needs.any = true;
		if (version->weight == VERSION_CHOSEN)
			needs.choice = version;
		if (version->weight == VERSION_PINNED && !needs.pin)
			needs.pin = version;
		if (read_range(&range, version, tool, VERSION_REQUIRED))
			needs.allowed = range_intersect(&needs.allowed, &range);
	}
	if (read_range(&range, needs.choice, tool, VERSION_CHOSEN)) {
		struct version_range both = range_intersect(&needs.allowed, &range);

		needs.allowed = both.len ? both : range;
	}
	if (read_range(&range, needs.pin, tool, VERSION_PINNED))
		wish = like_pinned(&range, tool);
	needs.wanted = range_intersect(&needs.allowed, &wish);
	if (!needs.wanted.len)
		needs.wanted = needs.allowed;
	return needs;
}

static void add_request(struct strvec *out, const struct declared_version *declared, const char *range,
			const struct toolchain *tool)
{
	AUTO_FREE char *request = xformat("%s asks for %s%s%.200s", declared->source, tool->name,
					  streq(range, "*") ? "" : " ", streq(range, "*") ? "" : range);

	if (!strvec_has(out, request))
		strvec_adopt(out, TAKE(request));
}

/* The versions that CI tests are alternatives, so they make one request. */
static void add_tested(struct strvec *out, const struct version_needs *needs)
{
	const struct declared_version *first = NULL;
	AUTO_STRVEC ranges = {0};
	AUTO_BUF text = {0};
	struct version_range tested;

	EACH(declared, &needs->declared->versions)
		if (read_range(&tested, declared, needs->tool, VERSION_TESTED) &&
		    !strvec_has(&ranges, declared->range)) {
			first = first ? first : declared;
			strvec_push(&ranges, declared->range);
		}
	strvec_join(&text, &ranges, " or ");
	if (first)
		add_request(out, first, buf_text(&text), needs->tool);
}

/* A release that is older than the pinned one is used, but may lack a fix that the project relies on. */
static bool meets_pin(const struct version_needs *needs, uint64_t version)
{
	struct version_range pinned;

	if (!version || !read_range(&pinned, needs->pin, needs->tool, VERSION_PINNED))
		return false;
	struct version_range alike = like_pinned(&pinned, needs->tool);

	return range_has(&alike, version) && version >= pinned.intervals[0].low;
}

void version_needs_missed(struct strvec *out, const struct version_needs *needs, uint64_t version,
			  enum version_weight weight)
{
	struct version_range range, tested = like_tested(needs);

	if (read_range(&range, needs->choice, needs->tool, VERSION_CHOSEN) &&
	    !(version && range_has(&range, version)))
		add_request(out, needs->choice, needs->choice->range, needs->tool);
	EACH(declared, &needs->declared->versions)
		if (weight <= VERSION_REQUIRED &&
		    read_range(&range, declared, needs->tool, VERSION_REQUIRED) &&
		    !(version && range_has(&range, version)))
			add_request(out, declared, declared->range, needs->tool);
	if (weight <= VERSION_PINNED && needs->pin && !meets_pin(needs, version))
		add_request(out, needs->pin, needs->pin->range, needs->tool);
	if (weight == VERSION_TESTED && !needs->pin && !(version && range_has(&tested, version)))
		add_tested(out, needs);
}
