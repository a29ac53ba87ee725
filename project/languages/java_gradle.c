#include "project/languages/java_gradle.h"

#include "project/environment/mirrors.h"
#include "project/environment/version.h"
#include "project/languages/local.h"
#include "util/path.h"
#include "util/regex.h"

/* A build script is a program, so only the usual ways to name a JDK are recognised, outside comments. */
#define SKIP_COMMENTS "(?s:/\\*\\s.*?\\*/)(*SKIP)(*F)|//.*(*SKIP)(*F)|"
#define TOOLCHAIN "(?:JavaLanguageVersion\\.of|jvmToolchain|languageVersion\\.set)\\(\\s*[\"']?"
#define COMPATIBILITY                                                                                        \
	"(?:source|target)Compatibility\\s*=?\\s*(?:JavaVersion\\.VERSION_|[\"'])?(?:1[._])?(\\d+)"

/* With a build cache, a run would repeat the results of set-up instead of running the tests. */
static const char properties[] = "org.gradle.daemon=false\n"
				 "org.gradle.caching=false\n"
				 "org.gradle.console=plain\n"
				 "org.gradle.welcome=never\n"
				 "org.gradle.vfs.watch=false\n";

/* Set-up starts each test task, so that it fetches what it needs, but lets no test match. */
static const char init_script[] =
	"gradle.beforeProject { project ->\n"
	"  project.tasks.withType(Test).configureEach {\n"
	"    testLogging.exceptionFormat = 'full'\n"
	"    testLogging.quiet { events 'failed'; exceptionFormat = 'full' }\n"
	"    filter.failOnNoMatchingTests = false\n"
	"    if (System.getenv('ASSAY_FETCH_ONLY')) filter.excludeTestsMatching('*')\n"
	"  }\n"
	"}\n";

static bool has_settings(const struct fileset *files, const char *folder)
{
	return local_has(files, folder, "settings.gradle") || local_has(files, folder, "settings.gradle.kts");
}

/*
 * Gradle itself takes a build script to belong to the nearest settings above it. buildSrc is part of its
 * parent.
 */
void gradle_read_links(struct project_links *out, struct fileset *files)
{
	AUTO_STRVEC scripts = {0};

	if (has_settings(files, ""))
		fileset_find(&scripts, files, "build\\.gradle(?:\\.kts)?");
	EACH(script, &scripts) {
		AUTO_FREE char *folder = span_dup(path_folder(*script));
		AUTO_FREE char *build = xstrdup(folder);

		while (!has_settings(files, build))
			build[path_folder(build).len] = '\0';
		if (*folder && (!*build || streq(build, "buildSrc") || streq(build, "build-logic")))
			local_add_glob(&out->members, folder, false);
	}
}

/* The JDKs on which a release of Gradle starts. */
static const char *runs_on(const char *version)
{
	static const char *const rows[][2] = {
		{"9.1", ">=17"},    {"9", ">=17 <25"},	{"8.14", ">=8 <25"}, {"8.5", ">=8 <24"},
		{"7.2", ">=8 <21"}, {"6.3", ">=8 <16"}, {"5", ">=8 <14"},    {"0", "<11"},
	};
	size_t row = 0;

	while (version_parse(version, "gradle") < version_parse(rows[row][0], "gradle"))
		row++;
	return rows[row][1];
}

/* A toolchain's version is a number, or the name of one in the version catalog. */
static char *toolchain_in(struct span script, struct fileset *files)
{
	AUTO_FREE char *name = regex_first(script, SKIP_COMMENTS TOOLCHAIN "libs\\.versions\\.(\\w+)");
	const cJSON *catalog = name ? fileset_document(files, "gradle/libs.versions.toml") : NULL;

	return name ? xstrdup(document_text(catalog, STRINGS("versions", name)))
		    : regex_first(script, SKIP_COMMENTS TOOLCHAIN "(\\d+)");
}

void gradle_read_needs(struct stack_draft *draft, const char *version)
{
	const char *folder = draft->project->workspace;
	const char *name =
		fileset_has(draft->workspace, "build.gradle") ? "build.gradle" : "build.gradle.kts";
	struct span script = fileset_read(draft->workspace, name);
	AUTO_FREE char *path = local_join(folder, name);
	AUTO_FREE char *toolchain = toolchain_in(script, draft->workspace);
	AUTO_FREE char *release = regex_first(script, SKIP_COMMENTS COMPATIBILITY);

	if (toolchain)
		declare_version(&draft->declared, "openjdk", toolchain, path, VERSION_PINNED);
	local_require(draft, "openjdk", ">=", release, folder, name);
	if (version)
		local_require(draft, "openjdk", "", runs_on(version), folder, GRADLE_WRAPPER);
}

void gradle_write_settings(struct stack_draft *draft)
{
	mirrors_write_config(draft, ".gradle", "gradle.properties", properties);
	mirrors_write_config(draft, ".gradle/init.d", "assay.gradle", init_script);
	strvec_push(&draft->stack->setup_env, "ASSAY_FETCH_ONLY=1");
	strvec_push_all(&draft->stack->hosts,
			STRINGS("plugins.gradle.org", "plugins-artifacts.gradle.org", "services.gradle.org"));
}
