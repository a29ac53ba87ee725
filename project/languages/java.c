/* project/languages/java.c: Java, Kotlin and Scala, with Maven or Gradle. */
#include "project/junit.h"
#include "project/language.h"
#include "project/languages/java_gradle.h"
#include "project/languages/java_maven.h"
#include "project/languages/local.h"
#include "util/file.h"

#define SUREFIRE_ID "(?:\\[\\w+\\] )?+(?!Tests run:)(\\S.*?) +(?:-- )?Time elapsed: [\\d.,]+ s(?:ec)?"

#define HINT                                                                                                 \
	"Add a new class under src/test/java, in the test framework that the project uses, and run it with "
#define MAVEN_WRAPPER ".mvn/wrapper/maven-wrapper.properties"
#define SDKMAN "${SDKMAN_DIR:-~/.sdkman}/candidates/"
#define GRADLE_RECIPE "Gradle", .adapt = adapt_gradle, .needs = "javac gradle"

/* The host's `program`, or else the project's wrapper, which git may not have marked as executable. */
static char *client_of(const struct stack_draft *draft, const char *program)
{
	if (toolchains_source(draft->toolchains, program) != TOOL_WRAPPER)
		return xstrdup(program);
	return xformat("bash ./%sw", program);
}

/* Set-up runs the tests, since Surefire fetches its provider only once it has a test to run. */
static void adapt_maven(struct stack_draft *draft)
{
	AUTO_FREE char *mvn = client_of(draft, "mvn");

	draft->stack->setup = xformat("%s -B -q test -Dmaven.test.failure.ignore", mvn);
	draft->stack->test = xformat("%s -o -B -fae test", mvn);
	draft->stack->hint = xformat(HINT "`%s -o -B -q test -Dtest=CLASS`.", mvn);
}

static void adapt_gradle(struct stack_draft *draft)
{
	AUTO_FREE char *gradle = client_of(draft, "gradle");

	draft->stack->setup = xformat("%s test", gradle);
	draft->stack->test = xformat("%s --offline --continue test", gradle);
	draft->stack->hint = xformat(HINT "`%s --offline -q test --tests CLASS`.", gradle);
}

static void read_links(struct project_links *out, struct fileset *files)
{
	maven_read_links(out, files);
	gradle_read_links(out, files);
	out->members_are_parts = true;
}

/* Pins the version in the address from which a wrapper downloads `tool`, and returns it; or NULL. */
static char *pin_wrapper(struct stack_draft *draft, const char *tool, const char *properties)
{
	AUTO_FREE char *path = local_join(draft->project->workspace, properties);
	char *version =
		regex_first(fileset_read(draft->workspace, properties),
			    "^\\s*distributionUrl\\s*[=:].*(?:maven|gradle)-(\\d[\\w.-]*)-(?:bin|all)\\.");

	if (version)
		declare_version(&draft->declared, tool, version, path, VERSION_PINNED);
	return version;
}

static void read_needs(struct stack_draft *draft)
{
	bool maven = draft->recipe->adapt == adapt_maven;
	AUTO_FREE char *version =
		pin_wrapper(draft, maven ? "maven" : "gradle", maven ? MAVEN_WRAPPER : GRADLE_WRAPPER);

	if (maven)
		maven_read_needs(draft);
	else
		gradle_read_needs(draft, version);
}

/* A JDK from conda-forge has certificates of its own, and so lacks any that the user's system has added. */
static void trust_system(struct buf *options, const struct stack_draft *draft)
{
	const char *const *store = STRINGS("/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts");

	while (*store && !system_has(&draft->system, *store))
		store++;
	if (*store && toolchains_source(draft->toolchains, "javac") == TOOL_CONDA)
		buf_printf(options, " -Djavax.net.ssl.trustStore=%s", *store);
}

/* Java ignores https_proxy. Maven takes a proxy from its settings, and other programs from properties. */
static void prepare_setup(struct stack_draft *draft)
{
	AUTO_FREE char *host = regex_first(span_of(draft->proxy), "//([^:]+)");
	AUTO_FREE char *port = regex_first(span_of(draft->proxy), ":(\\d+)$");
	AUTO_BUF options = {0};

	buf_printf(&options,
		   "-Dhttp.proxyHost=%s -Dhttp.proxyPort=%s -Dhttps.proxyHost=%s -Dhttps.proxyPort=%s", host,
		   port, host, port);
	trust_system(&options, draft);
	strvec_pushf(&draft->stack->setup_env, "JAVA_TOOL_OPTIONS=%s", buf_text(&options));
	maven_write_settings(draft, host, port);
	if (strstr(draft->stack->setup, "gradle"))
		gradle_write_settings(draft);
}

const struct language language_java = {
	.name = "Java",
	.sources = ".java .kt .scala",
	.auxiliary = ".gradle .groovy .kts",
	.lock_files = "gradle.lockfile",
	.comments = {{STRINGS("*.java", "*.kt", "*.scala"), SLASH_COMMENTS}},
	.roots = "pom\\.xml|(?:build|settings)\\.gradle(?:\\.kts)?|build\\.sbt",
	/* Under src/main, a name such as ABTest.java is product code. */
	.test_names = "^(?!(?:.*/)?src/main/).*Test\\.(?:java|kt|scala)",
	.defines_test =
		"@(?:[\\w.]+\\.|Parameterized)?Test\\b|\\bextends TestCase\\b|\\b(?:kotest|scalatest|munit)\\b",
	.runner_call = "\\b(?:mvn|gradle)w?\\b",
	.mixed_files = {{"pom.xml", "<artifactId>.*"}, {"build.gradle*", "^\\w.*"}},
	.runners =
		{{"Surefire and Gradle",
		  STRINGS("**/target/*-reports/TEST-*.xml", "**/build/test-results/*/TEST-*.xml"), junit_read,
		  .passed = SUREFIRE_ID "$", .failed = SUREFIRE_ID " +<<< (?:FAILURE|ERROR)",
		  .ran_nothing =
			  "\\[INFO\\] (?:No tests to run|Tests are skipped)\\.|(?:\\[\\w+\\] )?Tests run: 0,.*"}},
	.read_links = read_links,
	.read_needs = read_needs,
	.toolchains = {{"Java", "javac", "openjdk", .ask = "-version", .home = "JAVA_HOME",
			.installs = STRINGS(MANAGED("java", "java"), SDKMAN "java/", "~/.jdks/",
					    "~/.gradle/jdks/", "/usr/lib/jvm/"),
			.by_major = true},
		       {"Maven", "mvn", "maven",
			.installs = STRINGS(MANAGED("maven", "maven"), SDKMAN "maven/",
					    "~/.m2/wrapper/dists/*/*/apache-maven-"),
			.compatible = true, .on_jvm = true, .wrapper = "mvnw"},
		       {"Gradle", "gradle", "gradle",
			.installs = STRINGS(MANAGED("gradle", "gradle"), SDKMAN "gradle/",
					    "${GRADLE_USER_HOME:-~/.gradle}/wrapper/dists/*/*/gradle-"),
			.by_major = true, .on_jvm = true, .wrapper = "gradlew"}},
	.recipes = {{"pom.xml", "Maven", .adapt = adapt_maven, .needs = "javac mvn"},
		    {"settings.gradle.kts", GRADLE_RECIPE},
		    {"settings.gradle", GRADLE_RECIPE},
		    {"build.gradle.kts", GRADLE_RECIPE},
		    {"build.gradle", GRADLE_RECIPE}},
	.manifests = "pom\\.xml|\\.mvn/.*|[^/\\n]*\\.gradle(?:\\.kts)?|gradle\\.(?:properties|lockfile)|"
		     "gradle/.*\\.(?:toml|properties)|(?:buildSrc|build-logic)/src/main/.*",
	/*
	 * The quick compiler halves the time of a short build, but its frames are larger, so javac needs more
	 * stack. Checks of style, licence and policy say nothing of bugs, and some would fail on a proof's
	 * file.
	 */
	.env = STRINGS(
		"MAVEN_OPTS=-Duser.home={home} -XX:TieredStopAtLevel=1 -Xss16m -Dsurefire.reportFormat=plain "
		"-Dsurefire.useFile=false -Dsurefire.failIfNoSpecifiedTests=false -Drat.skip=true "
		"-Dcheckstyle.skip=true -Dspotless.check.skip=true -Dlicense.skip=true "
		"-Denforcer.skip=true -Djacoco.skip=true",
		"GRADLE_USER_HOME={home}/.gradle"),
	.discard = STRINGS(".gradle/daemon", ".gradle/.tmp"),
	.hosts = STRINGS("repo.maven.apache.org", "repo1.maven.org"),
	.prepare_setup = prepare_setup,
};
