#include "project/declared/job.h"

#include "project/declared/variables.h"
#include "project/declared/words.h"
#include "util/path.h"

#define JOBS_MOST 1000
#define WEIGHT_MOST (16 * MIB)
#define PACKAGES_MOST 200

void job_release(struct job *job)
{
	free(job->source);
	free(job->title);
	strvec_release(&job->filters);
	strvec_release(&job->withheld);
	declarations_release(&job->facts);
	ci_script_release(&job->script);
	*job = (struct job){0};
}

void jobs_release(struct jobs *jobs)
{
	RELEASE_ALL(jobs, job_release);
}

const cJSON *declaring_document(struct fileset *tree, const char *path)
{
	return path && fileset_has(tree, path) && fileset_read(tree, path).len <= DECLARING_FILE_LIMIT
		       ? fileset_document(tree, path)
		       : NULL;
}

void declare_image(struct declarations *declarations, const char *image, const char *source)
{
	static const char *const tools[][2] = {
		{"python", "python"},
		{"node", "nodejs"},
		{"golang", "go"},
		{"rust", "rust"},
		{"openjdk eclipse-temurin amazoncorretto", "openjdk"},
		{"bun", "bun"},
	};
	struct span tag = span_of(image ? path_name(image) : NULL), name = {0};

	declare_image_name(declarations, image, source);
	if (!span_next(&tag, ':', &name) || !tag.len || !isdigit((unsigned char)*tag.data))
		return;
	AUTO_FREE char *version = span_dup(span_head(tag, strspn(tag.data, "0123456789.")));

	for (size_t i = 0; i < COUNT(tools); i++)
		if (word_is_among(name, tools[i][0]))
			declare_version(declarations, tools[i][1], version, source, VERSION_TESTED);
}

static size_t weight_of(const cJSON *json)
{
	size_t weight = 16 + span_of(json->valuestring).len;

	for (const cJSON *child = json->child; child; child = child->next)
		weight += weight_of(child);
	return weight;
}

bool jobs_have_room(struct jobs *jobs, const cJSON *definition)
{
	if (definition && jobs->weight <= WEIGHT_MOST)
		jobs->weight += weight_of(definition);
	return jobs->len < JOBS_MOST && jobs->weight <= WEIGHT_MOST;
}

/* A word may end in a version or an architecture, as in libssl-dev=3.0 or libc6:i386. */
static void add_package(struct strvec *packages, const char *word)
{
	size_t len = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789+.-");
	AUTO_FREE char *name = span_dup((struct span){word, len});

	if (isalpha((unsigned char)*name) && (!word[len] || word[len] == '=') &&
	    packages->len < PACKAGES_MOST && !strvec_has(packages, name))
		strvec_adopt(packages, TAKE(name));
}

static void read_apt(struct job *job, const char *const *words)
{
	while (*words && !streq(*words, "install"))
		words++;
	while (*words && *++words && !strchr(*words, '>'))
		if (!word_is_among(span_of(words[-1]), "-o -t"))
			add_package(&job->facts.packages, *words);
}

/* The image is the first word that is neither an option nor an option's value. */
static void read_container(struct job *job, const char *const *words)
{
	AUTO_STRVEC env = {0};
	const char *name = NULL, *mapping = NULL;

	for (; *words && **words == '-'; words++) {
		const char *option = *words;

		if (strchr(option, '=') ||
		    word_is_among(span_of(option), "-d --detach --rm -i -t -it -dit -itd") || !words[1])
			continue;
		AUTO_FREE char *variable = variable_name(*++words);

		if (streq(option, "-e") || streq(option, "--env"))
			variables_set(&env, variable, variable_value(*words));
		else if (streq(option, "-p") || streq(option, "--publish"))
			mapping = *words;
		else if (streq(option, "--name"))
			name = *words;
	}
	struct service *service =
		service_kind_named(*words)
			? services_push_image(&job->facts.services, *words, name, &env, job->source)
			: NULL;

	if (service)
		service_publish(service, mapping);
}

static void read_command(struct job *job, const struct strvec *words)
{
	struct span program = span_of(path_name(words->items[0]));

	if (word_is_among(program, "apt apt-get apt-fast")) {
		read_apt(job, strvec_strings(words));
	} else if (word_is_among(program, "docker podman") && streq(words->items[1], "run")) {
		read_container(job, strvec_strings(words) + 2);
	} else if (word_is_among(program, "docker podman docker-compose")) {
		job->starts_compose |= strvec_has(words, "up") || strvec_has(words, "run");
	} else if (word_is_among(program, "systemctl service") && strvec_has(words, "start")) {
		EACH(word, words) {
			const struct service_kind *kind = service_kind_named(*word);

			if (kind && !services_find(&job->facts.services, kind))
				services_push(&job->facts.services, kind, job->source);
		}
	}
}

void jobs_add(struct jobs *jobs, struct job *job)
{
	struct services *services = &job->facts.services;

	EACH(command, &job->script)
		if (!command->is_conditional)
			read_command(job, &command->words);
	for (size_t i = services->len; job->chooses_sqlite && i--;)
		if (service_kind_is_database(services->items[i].kind))
			services_remove(services, &services->items[i]);
	jobs->weight += job->script.weight + variables_weight(&job->facts.env);
	*PUSH(jobs) = TAKE(*job);
}
