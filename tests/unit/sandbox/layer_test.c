/* Set-ups, the proxy that they reach registries through, and the layers that they leave. */
#include "sandbox/builder.h"
#include "sandbox/destination.h"
#include "sandbox/layer.h"
#include "tests/unit/sandbox/fixture.h"
#include "util/path.h"
#include "util/worker.h"

#define TOKEN "token-93c1d7"
#define PASSWORD "password-77ab"

static const char install[] =
	"mkdir -p modules/empty src/modules dist ~/lib ~/.cache/junk ~/go/ff; echo dependency >modules/dep\n"
	"ln -s dep modules/link; mkfifo modules/pipe; echo x >src/modules/nested; echo stale >dist/built\n"
	"echo overwritten >src/a; rm gone; echo x >~/.cache/junk/f; echo 0 >~/go/trim.txt; echo x >~/go/ff/f\n"
	"echo $TOKEN | tee ~/token; echo " PASSWORD " >modules/password\n"
	"echo 'X = 1' >~/lib/m.py; cd ~/lib; python3 -S -c 'import m'; chmod 0 ~/lib\n";

static const char inspect[] =
	"cat modules/link src/a; find . ~ -mindepth 1 ! -name '*.pyc' -printf '%P ' | tr ' ' '\\n' | sort | xargs\n"
	"stat -c %Y modules/dep ~/lib/m.py ~/go/ff/f; echo >>modules/dep\n"
	"cd ~/lib; python3 -Sv -c 'import m' 2>&1 | grep -c 'm.*pyc matches .*lib/m.py'";

static const char inspected[] =
	"dependency\nhead\n.cache go go/ff go/ff/f go/trim.txt lib lib/__pycache__ lib/m.py modules modules/dep "
	"modules/empty modules/link out src src/a src/b src/modules src/modules/nested\n"
	"946684800\n946684800\n4102444800\n1\n";

static struct layer_recipe recipe_of(const char *command)
{
	static const char *const base[] = {"base", NULL};

	return (struct layer_recipe){"set-up", .job = {command, .folders = base, .timeout = TIMEOUT}};
}

static void builds_and_serves_a_layer(enum sandbox_kind kind, bool spill)
{
	AUTO_SITE site = site_make(kind);
	AUTO_SERVER *mirror = server_start();
	AUTO_SERVER *stranger = server_start();
	AUTO_FREE char *allowed = xformat("127.0.0.1:%u", mirror->port);
	AUTO_FREE char *refused = xformat("127.0.0.1:%u", stranger->port);
	AUTO_FREE char *command = xformat(
		"curl -s http://%1$s/plain http://%2$s/ -: -sp http://%1$s/tunnel -: -s --noproxy '*' http://%1$s/direct\n"
		"curl --no-progress-meter -Z 'http://%1$s/big#'{1,2,3} | wc -c\n%3$s",
		allowed, refused, install);
	AUTO_FREE char *path = cache_path("layers/test/%s", path_name(site.folder));
	struct layer_recipe recipe = recipe_of(command);
	AUTO(cache_discard) struct cache_entry layer = {0};
	AUTO_CACHE_ENTRY again = {0};
	AUTO_LAYER_REPORT report = {0};
	AUTO_LAYER_REPORT unused = {0};
	AUTO_SANDBOX *sandbox = NULL;
	struct error err;

	site.options.spill = spill;
	recipe.job.env = STRINGS(TEST_PATH);
	recipe.hosts = STRINGS(allowed);
	recipe.secrets = STRINGS("TOKEN=" TOKEN, "INDEX=https://user:" PASSWORD "@registry.test/");
	recipe.keep = STRINGS("modules", "src/a", "gone");
	recipe.discard = STRINGS(".cache/junk");
	assert_ok(layer_obtain(&layer, path, &site.options, &recipe, &report, &err), err);
	assert_contains(buf_text(&report.result.output),
			"GET /plain HTTP/1.1\nassay does not allow a set-up to reach this host\n"
			"GET /tunnel HTTP/1.1\nGET /direct HTTP/1.1\n9437184\n[REDACTED:");
	assert_true(report.ran && !report.proxy.network_failed && report.proxy.refused.len == 1);
	assert_string_equal(report.proxy.refused.items[0], refused);
	assert_int_equal(stranger->connections, 0);
	/* Holes are skipped, so that not even a freed block of a disk image may hold a secret. */
	free(shell(layer.path, "! tar cS . | grep -qe " TOKEN " -e " PASSWORD));

	assert_ok(layer_obtain(&again, path, &site.options, &recipe, &unused, &err), err);
	assert_false(unused.ran);
	site.options.layers = STRINGS(layer.path);
	assert_ok(sandbox_start(&sandbox, &site.options, &err), err);
	assert_prints(sandbox, inspected, inspect);
	assert_prints(sandbox, "dependency\n", "cat modules/dep; echo -n $TOKEN$https_proxy");
}

TEST(under_bwrap)
{
	builds_and_serves_a_layer(SANDBOX_BWRAP, false);
	builds_and_serves_a_layer(SANDBOX_BWRAP, true);
}

TEST(in_a_container)
{
	builds_and_serves_a_layer(SANDBOX_PODMAN, false);
	if (is_installed(SANDBOX_DOCKER))
		builds_and_serves_a_layer(SANDBOX_DOCKER, true);
}

TEST(in_a_microvm)
{
	builds_and_serves_a_layer(SANDBOX_MICROVM, false);
}

/* Each layer's disk is made from a folder, since a set-up for each would boot a machine for each. */
static void stacks_layers(enum sandbox_kind kind)
{
	AUTO_SITE site = site_make(kind);
	AUTO_STRVEC layers = {0};
	AUTO_SANDBOX *sandbox = NULL;
	struct error err;

	for (int i = 0; i < SANDBOX_LAYERS; i++) {
		free(shell(
			site.folder,
			"mkdir -p %1$d/repo/src %1$d/home/%1$d\n"
			"echo %1$d | tee %1$d/repo/src/a %1$d/repo/src/top %1$d/repo/src/%1$d %1$d/home/%1$d/n\n"
			"/sbin/mke2fs -q -t ext4 -O ^has_journal,^metadata_csum,^metadata_csum_seed -d %1$d disk 1M\n"
			"mv disk %1$d/layer.ext4",
			i));
		strvec_pushf(&layers, "%s/%d", site.folder, i);
	}
	strvec_push(&layers, layers.items[1]);
	site.options.layers = strvec_strings(&layers);
	assert_ok(sandbox_start(&sandbox, &site.options, &err), err);
	assert_prints(sandbox, "head\n0\n15\n7\n19\n", "cat src/a src/top src/15 ~/n; ls src | wc -l",
		      .env = STRINGS("HOME=" SANDBOX_HOME "/7"));
	assert_prints(sandbox, SANDBOX_HOME "/new/one\n", "cd && pwd && touch file",
		      .env = STRINGS("HOME=" SANDBOX_HOME "/new/one"));
	sandbox_release(&sandbox);

	strvec_push(&layers, site.store);
	site.options.layers = strvec_strings(&layers);
	assert_int_equal(sandbox_start(&sandbox, &site.options, &err), -1);
	assert_contains(err.message,
			"17 projects need a set-up of their own, and a sandbox holds at most 16");
}

TEST(layers_merge_with_the_first_on_top)
{
	stacks_layers(SANDBOX_BWRAP);
	if (wants_slow_tests())
		stacks_layers(SANDBOX_MICROVM);
}

/* Returns whether the recipe had to run. */
static bool obtain_ran(const struct site *site, const char *path, const char *damage)
{
	struct layer_recipe recipe = recipe_of("echo installed >~/f");
	AUTO_CACHE_ENTRY layer = {0};
	AUTO_LAYER_REPORT report = {0};
	struct error err;

	assert_ok(layer_obtain(&layer, path, &site->options, &recipe, &report, &err), err);
	free(shell(path, "grep -qx installed home/f; %s", damage));
	return report.ran;
}

TEST(a_damaged_layer_is_made_again)
{
	AUTO_SITE site = site_make(SANDBOX_BWRAP);
	AUTO_FREE char *path = cache_path("layers/test/%s", path_name(site.folder));

	assert_true(obtain_ran(&site, path, "true"));
	assert_false(obtain_ran(&site, path, "echo INSTALLED >home/f"));
	assert_true(obtain_ran(&site, path, "rm home/f"));
	assert_true(obtain_ran(&site, path, "echo { >seal"));
	assert_true(obtain_ran(&site, path, "sed -i 's/^seal 1/seal 2/' seal"));
	assert_true(obtain_ran(&site, path, "mv seal seal.json"));
	assert_true(obtain_ran(&site, path, "true"));
	assert_false(obtain_ran(&site, path, "true"));
	folder_remove(path);
}

/* The command must end in failure, which caches nothing. */
static struct layer_report failed_report(const char *command, const char *const *hosts)
{
	AUTO_SITE site = site_make(SANDBOX_BWRAP);
	AUTO_FREE char *path = cache_path("layers/test/%s", path_name(site.folder));
	struct layer_recipe recipe = recipe_of(command);
	struct layer_report report = {0};
	struct error err;

	recipe.hosts = hosts;
	assert_int_equal(layer_obtain(&(struct cache_entry){0}, path, &site.options, &recipe, &report, &err),
			 -1);
	assert_int_equal(err.kind, ERROR_COMMAND);
	assert_string_equal(err.message, "the set-up command exited with status 9");
	assert_false(file_exists(path));
	return report;
}

TEST(follows_the_upstream_proxy)
{
	AUTO_SERVER *upstream = server_start();
	AUTO_FREE char *address = xformat("http://127.0.0.1:%u", upstream->port);

	setenv("https_proxy", address, true);
	setenv("no_proxy", "other.test", true);
	AUTO_LAYER_REPORT report =
		failed_report("curl -sp http://Registry.test:443/x; exit 9", STRINGS("registry.test"));

	unsetenv("https_proxy");
	assert_string_equal(buf_text(&report.result.output),
			    "CONNECT registry.test:443 HTTP/1.1\nGET /x HTTP/1.1\n");
}

TEST(says_when_an_allowed_host_is_down)
{
	AUTO_SERVER *server = server_start();
	AUTO_FREE char *host = xformat("127.0.0.1:%u", server->port);
	AUTO_FREE char *command = xformat("curl -s http://%s/ -: -s --noproxy '*' $http_proxy; exit 9", host);

	shutdown(server->listener, SHUT_RDWR);
	AUTO_LAYER_REPORT report = failed_report(command, STRINGS(host));

	assert_true(report.proxy.network_failed);
	assert_contains(buf_text(&report.result.output),
			"could not reach this host\nassay's proxy takes CONNECT");
}

TEST(carries_more_connections_than_fit_at_once)
{
	AUTO_SERVER *server = server_start();
	AUTO_FREE char *host = xformat("127.0.0.1:%u", server->port);
	AUTO_FREE char *command = xformat(
		"curl --no-progress-meter -Z --parallel-immediate --parallel-max 200 'http://%s/[1-400]' | grep -c GET; exit 9",
		host);
	AUTO_LAYER_REPORT report = failed_report(command, STRINGS(host));

	assert_string_equal(buf_text(&report.result.output), "400\n");
}

TEST(allows_exactly_the_listed_hosts)
{
	static const struct {
		const char *request;
		bool allowed;
	} rows[] = {
		{"CONNECT a.test:443", true},
		{"CONNECT A.TEST:80", true},
		{"GET http://a.test?q", true},
		{"GET http://b.test:8080/", true},
		{"CONNECT [::1]:81", true},
		{"CONNECT a.test:22", false},
		{"CONNECT b.test:443", false},
		{"CONNECT x.a.test:443", false},
		{"CONNECT a.test.x:443", false},
		{"CONNECT a.test:65979", false},
		{"CONNECT a.test:+443", false},
		{"GET http://a.test@x.test/", false},
		{"GET http://a.test:80@x.test/", false},
		{"GET /a.test", false},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_FREE char *head = xformat("%s HTTP/1.1\r\n\r\n", rows[i].request);
		AUTO_BUF forward = {0};
		struct destination to;

		if (rows[i].allowed !=
		    (destination_of_request(&to, &forward, span_of(head)) &&
		     destination_is_allowed(&to, STRINGS("a.test", "b.test:8080", "[::1]:81"))))
			fail_msg("wrong about %s", rows[i].request);
	}
}

int main(int count, char **arguments)
{
	static const struct halt never;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(under_bwrap),
		cmocka_unit_test(in_a_container),
		cmocka_unit_test(in_a_microvm),
		cmocka_unit_test(layers_merge_with_the_first_on_top),
		cmocka_unit_test(a_damaged_layer_is_made_again),
		cmocka_unit_test(follows_the_upstream_proxy),
		cmocka_unit_test(says_when_an_allowed_host_is_down),
		cmocka_unit_test(carries_more_connections_than_fit_at_once),
		cmocka_unit_test(allows_exactly_the_listed_hosts),
	};

	if (count == 2 && streq(arguments[1], BUILDER_NAME))
		return builder_main(&never);
	workers_begin(&never);
	use_lasting_cache();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
