/* project/languages/java.c: Java, Kotlin and Scala, with Maven. */
#include "project/junit.h"
#include "project/language.h"

#define SUREFIRE_ID "(?:\\[\\w+\\] )?+(?!Tests run:)(\\S.*?) +(?:-- )?Time elapsed: [\\d.,]+ s(?:ec)?"

/* Copies each `element` of the user's settings that matches `wanted`. */
static void copy_elements(struct buf *out, struct span settings, const char *element, const char *wanted)
{
	AUTO_FREE char *pattern = xformat("(?s)<!--.*?-->(*SKIP)(*F)|<%s>.*?</%s>", element, element);
	AUTO_STRVEC found = {0};

	regex_all(&found, settings, pattern);
	buf_printf(out, "<%ss>", element);
	EACH(text, &found)
		if (regex_test(span_of(*text), wanted))
			mirrors_add_public(out, *text);
	buf_printf(out, "</%ss>", element);
}

static void pass_mirrors(struct stack_draft *draft)
{
	/* Maven ignores https_proxy, so its settings must name the proxy. */
	AUTO_FREE char *host = regex_first(span_of(draft->proxy), "//([^:]+)");
	AUTO_FREE char *port = regex_first(span_of(draft->proxy), ":(\\d+)$");
	AUTO_BUF text = {0};
	AUTO_BUF settings = {0};
	AUTO_STRVEC urls = {0};

	host_read(&text, "~/.m2/settings.xml");
	buf_puts(&settings, "<settings>");
	copy_elements(&settings, buf_span(&text), "mirror", "<url>");
	regex_all(&urls, buf_span(&settings), "<url>\\s*([^<\\s]+)");
	EACH(url, &urls)
		mirrors_allow(draft, *url);
	copy_elements(
		&settings, buf_span(&text), "server",
		"(?s)\\A(?!.*<(?:passphrase|configuration)>).*<password>\\$\\{env\\.\\w+\\}</password>");
	buf_puts(&settings, "<proxies>");
	for (const char *const *scheme = STRINGS("http", "https"); *scheme; scheme++)
		buf_printf(&settings,
			   "<proxy><id>%s</id><protocol>%s</protocol><host>%s</host><port>%s</port></proxy>",
			   *scheme, *scheme, host, port);
	buf_puts(&settings, "</proxies></settings>\n");
	mirrors_write_config(draft, ".m2", "settings.xml", buf_text(&settings));
}

const struct language language_java = {
	.name = "Java",
	.sources = ".java .kt .scala",
	.auxiliary = ".gradle .groovy .kts",
	.lock_files = "gradle.lockfile",
	.comments = {{STRINGS("*.java", "*.kt", "*.scala"), SLASH_COMMENTS}},
	.roots = "pom\\.xml|build\\.(?:gradle(?:\\.kts)?|sbt)",
	/* Under src/main, a name such as ABTest.java is product code. */
	.test_names = "^(?!(?:.*/)?src/main/).*Test\\.(?:java|kt|scala)",
	.defines_test =
		"@(?:[\\w.]+\\.|Parameterized)?Test\\b|\\bextends TestCase\\b|\\b(?:kotest|scalatest|munit)\\b",
	.runner_call = "\\bmvnw?\\b",
	.mixed_files = {{"pom.xml", "<artifactId>.*"}},
	.runners =
		{{"Surefire and Gradle",
		  STRINGS("**/target/*-reports/TEST-*.xml", "**/build/test-results/*/TEST-*.xml"), junit_read,
		  .passed = SUREFIRE_ID "$", .failed = SUREFIRE_ID " +<<< (?:FAILURE|ERROR)",
		  .ran_nothing =
			  "\\[INFO\\] (?:No tests to run|Tests are skipped)\\.|(?:\\[\\w+\\] )?Tests run: 0,.*"}},
	.toolchains = {{"Java", "javac", "openjdk", .ask = "-version", .home = "JAVA_HOME",
			.installs = STRINGS(MANAGED("java", "java"), "/usr/lib/jvm/"), .by_major = true},
		       {"Maven", "mvn", "maven", .installs = STRINGS(MANAGED("maven", "maven"))}},
	/* Set-up runs the tests, since Surefire fetches its provider only once it has a test to run. */
	.recipes = {{"pom.xml", "Maven", "mvn -B -q test -Dmaven.test.failure.ignore", "mvn -o -B -fae test",
		     .needs = "javac mvn"}},
	.hint = "Add a new class under src/test/java, in the test framework that the project uses, and run it with "
		"`mvn -o -B -q test -Dtest=CLASS`.",
	.manifests = "pom\\.xml|\\.mvn/.*",
	/* Checks of style, licence and policy say nothing of bugs, and some would fail on a proof's file. */
	.env = STRINGS("MAVEN_OPTS=-Duser.home={home} -XX:TieredStopAtLevel=1 -Dsurefire.reportFormat=plain "
		       "-Dsurefire.useFile=false -Dsurefire.failIfNoSpecifiedTests=false -Drat.skip=true "
		       "-Dcheckstyle.skip=true -Dspotless.check.skip=true -Dlicense.skip=true "
		       "-Denforcer.skip=true -Djacoco.skip=true"),
	.hosts = STRINGS("repo.maven.apache.org", "repo1.maven.org"),
	.prepare_setup = pass_mirrors,
};
