#include "agent/lab/build_shelf.h"

#include "util/parallel.h"

#define MOST_BUILDS 12

enum build_state {
	BUILD_UNDER_WAY,
	BUILD_READY,
	BUILD_FAILED,
	BUILD_WITHDRAWN, /* it was interrupted or had to make room, and another may take its place */
};

struct shelved_build {
	char *name;
	struct build_label label;
	enum build_state state;
	size_t size, borrowers, last_use;
};

void build_shelf_release(struct build_shelf *shelf)
{
	EACH(build, &shelf->builds) {
		free((*build)->name);
		free(*build);
	}
	array_release(&shelf->builds);
}

void build_loan_release(struct build_loan *loan)
{
	AUTO_STRVEC names = TAKE(loan->names);

	if (!names.len)
		return;
	LOCKED(&loan->shelf->mutex);

	EACH(build, &loan->shelf->builds)
		(*build)->borrowers -= strvec_has(&names, (*build)->name);
}

static bool is_planned(const struct shelved_build *build, const struct build_label *label)
{
	return streq(build->label.plan.hex, label->plan.hex) && build->state != BUILD_WITHDRAWN;
}

static bool is_kin(const struct shelved_build *build, const struct build_label *label)
{
	return streq(build->label.family.hex, label->family.hex);
}

static void lend(struct build_loan *loan, struct shelved_build *build)
{
	build->borrowers++;
	strvec_push(&loan->names, build->name);
}

void build_shelf_lend(struct build_loan *loan, const struct build_label *label)
{
	struct build_shelf *shelf = loan->shelf;
	size_t before = loan->names.len;
	LOCKED(&shelf->mutex);

	EACH(build, &shelf->builds)
		if ((*build)->state == BUILD_READY && is_planned(*build, label)) {
			(*build)->last_use = ++shelf->uses;
			lend(loan, *build);
		}
	for (size_t i = shelf->builds.len; i-- > 0;) {
		struct shelved_build *build = shelf->builds.items[i];
		bool wants_more = label->merges || (!*label->plan.hex && loan->names.len == before);

		if (wants_more && build->state == BUILD_READY && is_kin(build, label) &&
		    !is_planned(build, label))
			lend(loan, build);
	}
}

static bool must_wait(const struct build_shelf *shelf, const struct build_label *label)
{
	EACH(build, &shelf->builds) {
		bool is_same_tree = is_kin(*build, label) && streq((*build)->label.tree.hex, label->tree.hex);

		if ((*build)->state == BUILD_UNDER_WAY &&
		    (*label->plan.hex ? is_planned(*build, label) : is_same_tree))
			return true;
	}
	return false;
}

int build_shelf_claim(const char **out, struct build_shelf *shelf, const struct build_label *label,
		      const struct halt *halt, struct error *err)
{
	LOCKED(&shelf->mutex);

	*out = NULL;
	for (; must_wait(shelf, label); condition_wait(&shelf->changed, &shelf->mutex))
		if (halt_check(halt, err) < 0)
			return -1;
	if (!*label->plan.hex)
		return 0;
	EACH(build, &shelf->builds)
		if (is_planned(*build, label))
			return 0;
	struct shelved_build *build = xalloc(1, sizeof(*build));

	*build = (struct shelved_build){xformat("%zu", shelf->builds.len), *label, BUILD_UNDER_WAY};
	*PUSH(&shelf->builds) = build;
	*out = build->name;
	return 0;
}

/* Half of the room is kept free for the builds to come. The one that was used last always stays. */
static struct shelved_build *find_surplus(const struct build_shelf *shelf)
{
	struct shelved_build *oldest = NULL;
	size_t count = 0, size = 0;

	EACH(build, &shelf->builds) {
		if ((*build)->state != BUILD_READY)
			continue;
		count++;
		size += (*build)->size;
		if (!oldest || (*build)->last_use < oldest->last_use)
			oldest = *build;
	}
	return count > MOST_BUILDS || (count > 1 && size > shelf->room / 2) ? oldest : NULL;
}

void build_shelf_settle(struct build_shelf *shelf, const char *name, size_t size, bool interrupted)
{
	LOCKED(&shelf->mutex);

	EACH(build, &shelf->builds)
		if (streq((*build)->name, name)) {
			(*build)->state = size ? BUILD_READY : interrupted ? BUILD_WITHDRAWN : BUILD_FAILED;
			(*build)->size = MIN(size, shelf->room);
			(*build)->last_use = ++shelf->uses;
		}
	for (struct shelved_build *surplus; (surplus = find_surplus(shelf));)
		surplus->state = BUILD_WITHDRAWN;
	pthread_cond_broadcast(&shelf->changed);
}

void build_shelf_unwanted(struct strvec *out, struct build_shelf *shelf)
{
	LOCKED(&shelf->mutex);

	EACH(build, &shelf->builds)
		if ((*build)->state == BUILD_WITHDRAWN && !(*build)->borrowers)
			strvec_push(out, (*build)->name);
}
