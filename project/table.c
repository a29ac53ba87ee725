#include "project/table.h"

static const struct language python = {
	.name = "Python",
	.extensions = ".py .pyx ",
	.manifests =
		"pyproject\\.toml|setup\\.(?:py|cfg)|(?:uv|poetry)\\.(?:lock|toml)|requirements/.*\\.txt|"
		"[\\w.-]*(?:requirements|constraints)[\\w.-]*\\.(?:txt|in)",
	.registry = REGISTRY_PYPI,
	.env = STRINGS("PYTEST_ADDOPTS=-rpfE --continue-on-collection-errors", "UV_NO_SYNC=1",
		       "UV_PYTHON_DOWNLOADS=never", "PIP_DISABLE_PIP_VERSION_CHECK=1"),
	.setup_env = STRINGS("UV_COMPILE_BYTECODE=1", "UV_LINK_MODE=copy", "PIP_NO_CACHE_DIR=1",
			     "PIP_PROGRESS_BAR=off", "PIP_RETRIES=2", "POETRY_KEYRING_ENABLED=false",
			     "PYTHONPATH="),
	.keep = STRINGS("*.egg-info", "_version.py", "version.py", "__version__.py"),
	.discard = STRINGS(".cache/pip", ".cache/uv", ".cache/pypoetry/cache", ".cache/pypoetry/artifacts"),
};

static const struct language node = {
	.name = "Node",
	.extensions = ".js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte ",
	.manifests =
		"package(?:-lock)?\\.json|npm-shrinkwrap\\.json|pnpm-(?:lock|workspace)\\.yaml|yarn\\.lock|"
		"\\.npmrc|\\.yarnrc(?:\\.yml)?|\\.pnpmfile\\.cjs|patches/.*\\.patch|schema\\.prisma",
	.registry = REGISTRY_NPM,
	.env = STRINGS("npm_config_update_notifier=false", "npm_config_offline=true"),
	.setup_env = STRINGS("npm_config_offline=false", "npm_config_audit=false", "npm_config_fund=false",
			     "npm_config_fetch_retries=4", "npm_config_fetch_retry_mintimeout=1000",
			     "HUSKY=0", "PUPPETEER_SKIP_DOWNLOAD=1", "CYPRESS_INSTALL_BINARY=0"),
	.keep = STRINGS("node_modules", ".yarn", ".pnp.*"),
	.discard = STRINGS(".npm", ".npmrc", ".cache/yarn", ".cache/pnpm", ".local/share/pnpm/store"),
};

static const struct language go = {
	.name = "Go",
	.extensions = ".go ",
	.manifests = "go\\.(?:mod|sum|work|work\\.sum)",
	.registry = REGISTRY_GO,
	.env = STRINGS("GOFLAGS=-count=1 -test.v -buildvcs=false -modcacherw", "GOPROXY=off"),
	.setup_env = STRINGS("GOPROXY=https://proxy.golang.org"),
};

static const struct language rust = {
	.name = "Rust",
	.extensions = ".rs ",
	.manifests = "Cargo\\.(?:toml|lock)|\\.cargo/config(?:\\.toml)?",
	.registry = REGISTRY_CRATES,
	.env = STRINGS("CARGO_TARGET_DIR={home}/target", "CARGO_NET_OFFLINE=true", "CARGO_INCREMENTAL=0",
		       "CARGO_PROFILE_DEV_DEBUG=line-tables-only"),
	.setup_env = STRINGS("CARGO_NET_OFFLINE=false"),
	.keep = STRINGS("Cargo.lock"),
};

static const struct language java = {
	.name = "Java",
	.extensions = ".java .kt .scala ",
	.manifests = "pom\\.xml|\\.mvn/.*",
	.registry = REGISTRY_MAVEN,
	/* Checks of style, licence and policy say nothing of bugs, and some would fail on a proof's file. */
	.env = STRINGS("MAVEN_OPTS=-Duser.home={home} -XX:TieredStopAtLevel=1 -Dsurefire.reportFormat=plain "
		       "-Dsurefire.useFile=false -Dsurefire.failIfNoSpecifiedTests=false -Drat.skip=true "
		       "-Dcheckstyle.skip=true -Dspotless.check.skip=true -Dlicense.skip=true "
		       "-Denforcer.skip=true -Djacoco.skip=true"),
};

static const struct language c = {
	.name = "C and C++",
	.extensions = ".c .h .cc .cpp .cxx .hpp ",
	.manifests = "CMakeLists\\.txt|[\\w.-]+\\.cmake",
	.keep = STRINGS("build/_deps/*-src"),
};

const struct language *const stack_languages[] = {&python, &node, &go, &rust, &java, &c, NULL};

#define GO_HINT                                                                                              \
	"Add a new NAME_test.go beside the code, with a test name that no other file uses, and run it with " \
	"`go test -run '^TestName$' ./FOLDER`."
#define RUST_HINT                                                                                            \
	"Add tests/NAME.rs to the crate and run it with `cargo test --test NAME`. For a private item, add "  \
	"proof.rs with a #[test] and run `cp -r . /tmp/c && cd /tmp/c && cat proof.rs >> src/FILE.rs && "    \
	"cargo test TEST_NAME`."
#define MAVEN_HINT                                                                                           \
	"Add a new class under src/test/java, in the test framework that the project uses, and run it with " \
	"`mvn -o -B -q test -Dtest=CLASS`."
#define C_HINT                                                                                               \
	"Add a program that prints the wrong value and exits non-zero, and build it with just the sources "  \
	"that it needs: `cc -g -fsanitize=address,undefined -IDIR proof.c SOURCES -o /tmp/proof && "         \
	"/tmp/proof` (c++ for C++)."

/* Compiling in set-up only warms a cache of dependencies: code that does not build is the suite's to show. */
#define GO_WARM "go test -exec true ./... || true"
#define GO_SETUP "go mod download && { " GO_WARM "; }"
#define RUST_SETUP "cargo fetch && { cargo test --workspace --no-run || true; }"

/* Surefire fetches its provider only once it has a test to run. */
#define MAVEN_SETUP "mvn -B -q test -Dmaven.test.failure.ignore"

#define PNPM_SETUP "pnpm install --frozen-lockfile"
#define CTEST "cmake --build build -j $(nproc) && ctest --test-dir build --no-tests=error --output-on-failure"

const struct variant stack_variants[] = {
	{&python, "uv", "uv.lock", NULL, TOOL(PYTHON), "uv sync --frozen --all-packages",
	 .refine = refine_uv},
	{&python, "Poetry", "poetry.lock", NULL, TOOL(PYTHON), "poetry install", .refine = refine_poetry},
	{&python, "Poetry", "pyproject.toml", "^\\[tool\\.poetry[].]", TOOL(PYTHON), "poetry install",
	 .refine = refine_poetry},
	{&python, "pip", "pyproject.toml", NULL, TOOL(PYTHON), .refine = refine_pip},
	{&python, "pip", "setup.py", NULL, TOOL(PYTHON), .refine = refine_pip},
	{&python, "pip", "requirements.txt", NULL, TOOL(PYTHON), .refine = refine_pip},

	{&node, "pnpm", "pnpm-lock.yaml", NULL, TOOL(NODE), PNPM_SETUP, .refine = refine_node},
	{&node, "yarn", "yarn.lock", "^__metadata:", TOOL(NODE), "yarn install --immutable",
	 .refine = refine_node},
	{&node, "yarn", "yarn.lock", NULL, TOOL(NODE), "yarn install --frozen-lockfile",
	 .refine = refine_node},
	{&node, "npm", "package-lock.json", NULL, TOOL(NODE), "npm ci", .refine = refine_node},
	{&node, "pnpm", "package.json", "\"packageManager\": *\"pnpm@", TOOL(NODE), "pnpm install",
	 .refine = refine_node},
	{&node, "npm", "package.json", NULL, TOOL(NODE), "npm install", .refine = refine_node},

	{&go, "vendored", "vendor/modules.txt", NULL, TOOL(GO), GO_WARM, "go test ./...", GO_HINT},
	{&go, NULL, "go.mod", NULL, TOOL(GO), GO_SETUP, "go test ./...", GO_HINT},
	{&rust, "Cargo", "Cargo.toml", "dependencies[].]|^\\[workspace", TOOL(RUST), RUST_SETUP,
	 "cargo test --workspace --no-fail-fast", RUST_HINT},
	{&rust, "Cargo", "Cargo.toml", NULL, TOOL(RUST), NULL, "cargo test --no-fail-fast", RUST_HINT},
	{&java, "Maven", "pom.xml", NULL, TOOL(JAVA) | TOOL(MAVEN), MAVEN_SETUP, "mvn -o -B -fae test",
	 MAVEN_HINT},

	{&c, "CMake", "CMakeLists.txt", "(?i)enable_testing|\\bCTest\\b|add_subdirectory *\\( *tests?\\b",
	 TOOL(CC) | TOOL(CMAKE), NULL, CTEST, C_HINT, refine_cmake},
	{&c, "Make", "Makefile", "^(?:tests?|check) *:", TOOL(MAKE), .hint = C_HINT, .refine = refine_make},
	{&c, "Make", "makefile", "^(?:tests?|check) *:", TOOL(MAKE), .hint = C_HINT, .refine = refine_make},
	{&c, "Make", "GNUmakefile", "^(?:tests?|check) *:", TOOL(MAKE), .hint = C_HINT,
	 .refine = refine_make},

	/* Sources with no manifest. */
	{&python, .tools = TOOL(PYTHON), .refine = refine_pip},
	{&node, .tools = TOOL(NODE), .refine = refine_node},
	{&c, .tools = TOOL(CC), .hint = C_HINT},
	{0},
};
