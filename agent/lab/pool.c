#include "agent/lab/pool.h"

#include "agent/lab/once.h"
#include "agent/lab/setup.h"
#include "util/parallel.h"

struct pooled_sandbox {
	struct digest key;
	struct once boot;
	struct strvec layers, mounts;
	struct sandbox_options options;
	struct lab_sandbox running;
};

void pool_release(struct pool *pool)
{
	EACH(each, &pool->sandboxes) {
		sandbox_release(&(*each)->running.sandbox);
		strvec_release(&(*each)->layers);
		strvec_release(&(*each)->mounts);
		build_shelf_release(&(*each)->running.shelf);
		free(*each);
	}
	array_release(&pool->sandboxes);
}

static struct pooled_sandbox *find_or_add(struct pool *pool, const struct strvec *layers,
					  const struct strvec *mounts)
{
	struct digest key = digest_of_all(STRINGS(digest_of_all(strvec_strings(layers)).hex,
						  digest_of_all(strvec_strings(mounts)).hex));
	LOCKED(&pool->mutex);

	EACH(each, &pool->sandboxes)
		if (streq((*each)->key.hex, key.hex))
			return *each;
	struct pooled_sandbox *pooled = xalloc(1, sizeof(*pooled));

	*pooled = (struct pooled_sandbox){key, ONCE_START};
	strvec_push_all(&pooled->layers, strvec_strings(layers));
	strvec_push_all(&pooled->mounts, strvec_strings(mounts));
	pooled->options = setup_sandbox(pool->trees->lab, pool->trees->store, &pooled->mounts,
					strvec_strings(&pooled->layers));
	*PUSH(&pool->sandboxes) = pooled;
	return pooled;
}

static int boot(void *context, struct error *err)
{
	struct pooled_sandbox *pooled = context;

	if (sandbox_start(&pooled->running.sandbox, &pooled->options, err) < 0)
		return -1;
	pooled->running.shelf = (struct build_shelf){sandbox_build_room(pooled->running.sandbox),
						     PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
	return 0;
}

int pool_sandbox(struct lab_sandbox **out, struct pool *pool, const struct strvec *layers,
		 const struct strvec *mounts, struct error *err)
{
	struct pooled_sandbox *pooled = find_or_add(pool, layers, mounts);

	if (once_do(&pooled->boot, boot, pooled, err) < 0)
		return -1;
	*out = &pooled->running;
	return 0;
}
