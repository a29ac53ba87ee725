/* project/languages/go.c: Go, with modules. */
#include "project/language.h"
#include "project/languages/go_modules.h"
#include "project/languages/go_tests.h"

/* Compiling in set-up only warms a cache of dependencies. The suite will report code that does not build. */
#define WARM_CACHE "go test -exec true ./... || true"
#define WARM_WORKSPACE "go list -m -f '{{.Dir}}/...' | xargs -d '\\n' go test -exec true || true"

/* Go refuses to work in a module that the go.work above it does not list. */
static void leave_other_workspace(struct stack_draft *draft)
{
	AUTO_FREE char *above = fileset_nearest(draft->tree, draft->project->root, "go.work");

	if (above && fileset_has(draft->workspace, "go.mod") && !fileset_has(draft->workspace, "go.work"))
		strvec_push(&draft->stack->env, "GOWORK=off");
}

static void prepare_setup(struct stack_draft *draft)
{
	const struct mirror_setting go[] = {
		{"GOPROXY", STRINGS("GOPROXY")},     {"GOSUMDB", STRINGS("GOSUMDB")},
		{"GONOSUMDB", STRINGS("GONOSUMDB")}, {"GOPRIVATE", STRINGS("GOPRIVATE")},
		{"GONOPROXY", STRINGS("GONOPROXY")}, {0},
	};
	AUTO_BUF text = {0};

	host_read(&text, getenv("GOENV") ? "$GOENV" : HOST_CONFIG "/go/env");
	mirrors_pass_settings(draft, go, buf_span(&text), STRINGS(""));
	go_add_inputs(draft);
}

const struct language language_go = {
	.name = "Go",
	.sources = ".go",
	.lock_files = "go.sum go.work.sum",
	.comments = {{STRINGS("*.go", "go.mod"), SLASH_COMMENTS}},
	.roots = "go\\.mod",
	.runner_files = "[^/]*_test\\.go",
	.defines_test = GO_TEST_FUNCTION,
	.runner_call = "\\bgo test\\b",
	.always_counted = true,
	.runners = {{"go test", .read_output = go_read_output,
		     .ran_nothing =
			     "(?:\\?   |ok  )\\t.*\\[no test(?: files|s to run)\\]$|no packages to test"}},
	.read_links = go_read_links,
	.workspace_files = "go\\.work",
	.read_needs = go_read_needs,
	.selector = &go_selector,
	.build = &go_build,
	.coverage = &go_coverage,
	.toolchains = {{"Go", "go", "go", .ask = "version", .choice = "~/.goenv/version",
			.installs = STRINGS("~/.goenv/versions/", MANAGED("golang", "go"), "~/sdk/go",
					    "/usr/lib/go-", "$RUNNER_TOOL_CACHE/go/"),
			.compatible = true, .lenient = true,
			.use_cc = STRINGS("CC=cc", "CXX=c++", "CGO_ENABLED=1")}},
	.recipes = {{"vendor/modules.txt", "vendored", WARM_CACHE, "go test ./..."},
		    {"go.work", "workspace", "go mod download && { " WARM_WORKSPACE "; }", "go test ./..."},
		    {"go.mod", NULL, "go mod download && { " WARM_CACHE "; }", "go test ./..."}},
	.hint = "Add a new NAME_test.go beside the code, with a test name that no other file uses, and run it with "
		"`go test -run '^TestName$' ./FOLDER`. Put it in the package NAME_test unless it needs unexported names, since that compiles much less.",
	.own_setup_path = STRINGS("{home}/go/bin"),
	.add_env = leave_other_workspace,
	.manifests = "go\\.(?:mod|sum|work|work\\.sum)",
	.env = STRINGS("GOFLAGS=-count=1 -test.v -buildvcs=false -modcacherw", "GOPROXY=off"),
	.install_variables = "GOPATH GOMODCACHE GOBIN",
	.setup_env = STRINGS("GOPROXY=https://proxy.golang.org"),
	.keep = STRINGS("go.work.sum"),
	/* Go's proxy redirects large modules to Google's storage. */
	.hosts = STRINGS("proxy.golang.org", "sum.golang.org", "storage.googleapis.com"),
	.prepare_setup = prepare_setup,
};
