/* tests/unit/project/builds_test.c: the commands and toolchains of C and Java projects. */
#include "project/language.h"
#include "tests/unit/project/made_up_host.h"

#define POM(inside) "A.java", "", "pom.xml", ("<project>" inside "</project>")
#define MVNW(version)                                                                                         \
	"mvnw", "", ".mvn/wrapper/maven-wrapper.properties",                                                  \
		("#distributionUrl=maven-1.0-bin.zip\r\ndistributionUrl=https://a.test/apache-maven/" version \
		 "/apache-maven-" version "-bin.zip\r\n")
#define GRADLEW(version)                                                                                     \
	"gradlew", "", "gradle/wrapper/gradle-wrapper.properties",                                           \
		("distributionUrl=https\\://a.test/gradle-" version "-all.zip\n")
#define MAKE_CHECK "bash ./configure -q && make -s -j $(nproc) && VERBOSE=1 make -s -k check"

static struct example {
	const char *title;
	const char *const *files; /* the first is a source */
	const char *versions, *test, *problem;
} examples[] = {
	{"Maven", STRINGS(POM("<!-- <properties><java.version>21</java.version></properties> -->")),
	 "Java 17.0.2, Maven 3.8.7", "mvn -o -B -fae test"},
	{"a release behind a property",
	 STRINGS(POM(
		 "<properties><jdk>21</jdk></properties><build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId>"
		 "<configuration><release>${jdk}</release></configuration></plugin></plugins></build>")),
	 "Java 21.0.1, Maven 3.8.7", "mvn -o -B -fae test"},
	{"a release that new compilers have dropped",
	 STRINGS(POM("<properties><maven.compiler.source>1.5</maven.compiler.source></properties>")),
	 "Java 1.8.0, Maven 3.8.7", "mvn -o -B -fae test"},
	{"a module that needs more",
	 STRINGS(POM("<modules><module>m</module></modules>"), "m/pom.xml",
		 "<project><properties><java.version>99</java.version></properties></project>"),
	 "Java 17.0.2, Maven 3.8.7", "mvn -o -B -fae test",
	 "m/pom.xml asks for Java >=99, but there is only 17.0.2"},
	{"a wrapper for an older Maven", STRINGS(POM(""), MVNW("3.6.3")), "Java 17.0.2, Maven 3.8.7",
	 "mvn -o -B -fae test"},
	{"a wrapper for a newer Maven", STRINGS(POM(""), MVNW("3.9.9")), "Java 17.0.2, Maven 3.9.9",
	 "bash ./mvnw -o -B -fae test"},
	{"Gradle that is missing", STRINGS("A.java", "", "build.gradle", ""), "Java 17.0.2",
	 "gradle --offline --continue test", "needs Gradle, but 'gradle' is not on PATH"},
	{"Gradle's wrapper",
	 STRINGS("A.kt", "", "build.gradle.kts", "// jvmToolchain(8)\nkotlin { jvmToolchain(21) }",
		 GRADLEW("8.5")),
	 "Java 21.0.1, Gradle 8.5", "bash ./gradlew --offline --continue test"},
	{"a toolchain in a catalog",
	 STRINGS("A.kt", "", "build.gradle.kts",
		 "languageVersion = JavaLanguageVersion.of(libs.versions.jdk.get())",
		 "gradle/libs.versions.toml", "versions.jdk = '21'", GRADLEW("9.0")),
	 "Java 21.0.1, Gradle 9.0", "bash ./gradlew --offline --continue test"},
	{"an old Gradle", STRINGS("A.java", "", "settings.gradle", "", GRADLEW("4.9")),
	 "Java 1.8.0, Gradle 4.9", "bash ./gradlew --offline --continue test"},
	{"Meson",
	 STRINGS("a.c", "", "meson.build", "test('a', a)", "meson.options",
		 "option('tests', type: 'feature', value: 'disabled')\noption('docs', value: false)"),
	 "cc 12.2.0, Meson 1.0.1",
	 "meson setup builddir -Dtests=enabled && meson test -C builddir --print-errorlogs"},
	{"Meson with no tests", STRINGS("a.c", "", "meson.build", "# test('a', a)"),
	 "cc 12.2.0, Meson 1.0.1"},
	{"a committed configure",
	 STRINGS("a.c", "", "configure.ac", "", "configure", "", "Makefile.am", "TESTS = a"),
	 "cc 12.2.0, Make 4.3", MAKE_CHECK},
	{"autotools with no tests", STRINGS("a.c", "", "configure.ac", "", "Makefile.am", ""),
	 "cc 12.2.0, Make 4.3"},
};

static void is_detected(void **state)
{
	const struct example *example = *state;

	host_set_path(false);
	AUTO_STACK stack = host_detect(language_of(example->files[0]), "", example->files, NULL);

	assert_string_equal(stack.versions, example->versions);
	assert_string_equal(stack.test ? stack.test : "", example->test ? example->test : "");
	assert_holds(stack.problem, example->problem);
}

static void generates_configure(void **state __attribute__((unused)))
{
	AUTO_STACK stack = host_detect(language_of("a.c"), "",
				       STRINGS("configure.ac", "", "Makefile.am", "TESTS += a"), NULL);

	assert_string_equal(stack.test, "autoreconf -i && " MAKE_CHECK);
}

static void takes_gradle_from_conda_forge_without_another_java(void **state __attribute__((unused)))
{
	host_set_path(true);
	AUTO_STACK stack =
		host_detect(language_of("A.java"), "", STRINGS("build.gradle", "", GRADLEW("8.5")), NULL);

	assert_holds(stack.preparation, "'gradle>=8.5,<9' --no-deps");
	assert_string_equal(stack.setup, "gradle test");
}

static void keeps_modules_with_their_parent(void **state __attribute__((unused)))
{
	AUTO_EDITS held = {0};
	AUTO_FILESET files = {0};
	AUTO_PROJECT_LINKS links = {0};
	AUTO_BUF members = {0};

	put_files(&held,
		  STRINGS(POM("<modules><module>./a/</module></modules><profiles><profile><modules>"
			      "<module>b/pom.xml</module></modules></profile></profiles>"),
			  "a/pom.xml",
			  "<project><modules><module>c</module><module>..</module></modules></project>",
			  "settings.gradle", "", "d/e/build.gradle.kts", "", "apart/settings.gradle", "",
			  "apart/f/build.gradle", ""));
	fileset_hold(&files, &held);
	language_of("A.java")->read_links(&links, &files);
	strvec_join(&members, &links.members, " ");
	assert_string_equal(buf_text(&members), "a b a/c d/e");
	assert_true(links.members_are_parts);
}

static int make_host(void **state __attribute__((unused)))
{
	/* clang-format off */
	host_make(STRINGS(
		"bin/cc", SAYS("cc 12.2.0"),
		"bin/make", SAYS("GNU Make 4.3"),
		"bin/meson", SAYS("1.0.1"),
		"bin/mvn", SAYS("Apache Maven 3.8.7"),
		"bin/javac", SAYS("javac 17.0.2"),
		".jdks/old/bin/javac", SAYS("javac 1.8.0_402"),
		".jdks/new/bin/javac", SAYS("javac 21.0.1")));
	/* clang-format on */
	return 0;
}

int main(void)
{
	struct CMUnitTest tests[3 + COUNT(examples)] = {
		cmocka_unit_test(generates_configure),
		cmocka_unit_test(takes_gradle_from_conda_forge_without_another_java),
		cmocka_unit_test(keeps_modules_with_their_parent),
	};

	for (size_t i = 0; i < COUNT(examples); i++)
		tests[3 + i] =
			(struct CMUnitTest){examples[i].title, is_detected, .initial_state = &examples[i]};
	return cmocka_run_group_tests(tests, make_host, host_remove);
}
