/*
 * project/languages/go_build.c: fills Go's build cache for a proof. Go finds what is there by the content of
 * the sources, and compiling runs none of their code, so the build can include the proof's own files.
 */
#include "project/build.h"
#include "project/build_steps.h"
#include "project/file_kind.h"
#include "project/languages/local.h"
#include "project/project.h"
#include "util/json.h"
#include "util/path.h"
#include "util/regex.h"
#include "util/text.h"

/* Go does not cache a linked test, so the build has the linker fail at once. */
#define WITHOUT_LINKING                                                                                      \
	"sh -c 'case ${0##*/}:$1 in link:-V=full) ;; link:*) exit 1;; esac; exec \"$0\" \"$@\"'"

/* The compiler spends much of its time collecting garbage, which this trades for memory. */
#define LAZY_COLLECTOR "GOGC=400 GOMEMLIMIT=768MiB"

#define EMBED "go:embed"
#define PLAIN_FOLDER "/var/tmp/.assay-plain"

/* What a C compiler or an assembler reads. Those can include files that Go does not keep track of. */
#define NATIVE_SOURCES ".c .h .cc .cpp .cxx .hh .hpp .hxx .m .s .S .sx .f .F .f90 .syso .swig .swigcxx"

static const struct build_flag flags[] = {
	{"C", true, true},
	{"asan", false, true},
	{"buildvcs", false, true},
	{"cover", false, true},
	{"covermode", true, true},
	{"coverpkg", true, true},
	{"mod", true, true},
	{"msan", false, true},
	{"race", false, true},
	{"tags", true, true},
	{"trimpath", false, true},
	{"vet", true, true},
	{"bench", true},
	{"benchmem"},
	{"benchtime", true},
	{"c"},
	{"count", true},
	{"cpu", true},
	{"failfast"},
	{"fullpath"},
	{"json"},
	{"o", true},
	{"p", true},
	{"parallel", true},
	{"run", true},
	{"short"},
	{"shuffle", true},
	{"skip", true},
	{"timeout", true},
	{"v"},
	{0},
};

/* False for a variable that might choose the tools, or what they read. */
static bool add_variable(struct buf *words, const char *variable)
{
	struct span text = span_of(variable);

	if (regex_test(text, "\\A(?:CGO_ENABLED|GOARCH|GOAMD64|GOEXPERIMENT|GOWORK)=[\\w,]*\\z")) {
		buf_printf(words, " %s", variable);
		return true;
	}
	return regex_test(text, "\\AGO(?:DEBUG|GC|MAXPROCS|MEMLIMIT|RACE|TRACEBACK)=") ||
	       !regex_test(text, "\\A(?:C?GO\\w*|CC|CXX|HOME|XDG_\\w+|\\w*PATH)=");
}

/* What follows the package or files of `go run`, and -args in `go test`, is for the program. */
static bool add_arguments(struct buf *words, struct buf *packages, const char *verb, char *const *argument)
{
	while (*argument && !streq(*argument, "-args")) {
		if (streq(verb, "run") && packages->len &&
		    !(ends_with(argument[-1], ".go") && ends_with(*argument, ".go") && **argument != '-'))
			break;
		if (**argument != '-')
			local_add_word(packages, *argument++);
		else if (!build_flag_take(words, &argument, flags))
			return false;
	}
	return true;
}

/* Appends what compiles all that the call would, and runs nothing. */
static bool add_call(struct buf *script, const struct build_call *call)
{
	const char *verb = *call->arguments;
	AUTO_BUF words = {0};
	AUTO_BUF packages = {0};

	if (!streq(call->program, "go") || name_index(STRINGS("test", "run", "build", "vet"), 4, verb) < 0)
		return false;
	buf_puts(&words, LAZY_COLLECTOR);
	EACH(variable, &call->variables)
		if (!add_variable(&words, *variable))
			return false;
	buf_printf(&words, " go %s", verb);
	if (!add_arguments(&words, &packages, verb, call->arguments + 1))
		return false;
	if (streq(verb, "test") || streq(verb, "run"))
		buf_puts(&words, " -exec true");
	if (streq(verb, "test") || streq(verb, "build")) {
		buf_puts(&words, " -toolexec");
		local_add_word(&words, WITHOUT_LINKING);
	}
	buf_printf(&words, "%s &>/dev/null || true", buf_text(&packages));
	build_call_repeat(script, call, buf_text(&words));
	return true;
}

/* Whether compiling the proof is Go's work alone, with the project's own modules and toolchain. */
static bool is_plain_go(const struct edits *proof)
{
	EACH(file, proof)
		if (path_is_listed(file->path, NATIVE_SOURCES " go.mod go.work") ||
		    (ends_with(file->path, ".go") &&
		     regex_test(buf_span(&file->after.bytes), "^\\s*(?:import\\s*\\(?\\s*)?[\"`]C[\"`]")))
			return false;
	return true;
}

static bool mentions_embed(const struct edits *edits)
{
	EACH(edit, edits)
		if (span_has(buf_span(&edit->after.bytes), span_of(EMBED)))
			return true;
	return false;
}

/* Whether one of a source's directives may name `path`, which starts from the source's folder. */
static bool embeds(struct span source, const char *path)
{
	AUTO_STRVEC directives = {0};
	AUTO_STRVEC patterns = {0};

	regex_all(&directives, source, "^\\s*//" EMBED "(.*)");
	EACH(directive, &directives) {
		if (strpbrk(*directive, "\"`"))
			return true;
		regex_all(&patterns, span_of(*directive), "(?:all:)?(\\S+)");
	}
	return path_matches_any(path, strvec_strings(&patterns));
}

/* A package can embed only what is in or below its own folder. */
static bool is_embedded(struct fileset *files, const char *path)
{
	EACH(other, &files->paths) {
		struct span folder = path_folder(*other);
		size_t skipped = folder.len ? folder.len + 1 : 0;
		AUTO_CONTENT source = {0};

		if (!ends_with(*other, ".go") || strncmp(*other, path, skipped) != 0)
			continue;
		fileset_copy(&source, files, *other);
		if (embeds(buf_span(&source.bytes), path + skipped))
			return true;
	}
	return false;
}

/* Cuts each plain file from its decoy, and adds it to Go's overlay. */
static void add_plain_files(struct buf *script, cJSON *overlay, const struct build_request *request)
{
	EACH(decoy, request->decoy) {
		struct span plain = buf_span(&decoy->before.bytes);
		AUTO_FREE char *path = xformat("%s/%s", request->top, decoy->path);
		AUTO_FREE char *copy = xformat(PLAIN_FOLDER "/%td", decoy - request->decoy->items);

		if (!ends_with(decoy->path, ".go") || is_embedded(request->files, decoy->path) ||
		    !span_equal(span_head(buf_span(&decoy->after.bytes), plain.len), plain))
			continue;
		buf_printf(script, " && head -c %zu", plain.len);
		local_add_word(script, path);
		buf_printf(script, " >%s", copy);
		json_add_text(overlay, path, copy);
	}
}

/*
 * A decoy would have its whole package compiled again for the sake of a comment. So Go is shown the plain
 * file, while whatever reads the disk finds the decoy. That is not done where Go might embed the file.
 */
static void hide_decoy_from_compiler(struct buf *script, const struct build_request *request)
{
	AUTO_JSON *overlay = cJSON_CreateObject();
	cJSON *replacements = cJSON_AddObjectToObject(overlay, "Replace");
	AUTO_BUF copying = {0};
	AUTO_BUF text = {0};

	if (strstr(request->command, EMBED) || mentions_embed(request->proof) ||
	    mentions_embed(request->edits))
		return;
	add_plain_files(&copying, replacements, request);
	if (!copying.len)
		return;
	json_print(&text, overlay);
	buf_printf(script, "[[ $GOFLAGS != *-overlay* ]] && mkdir " PLAIN_FOLDER "%s && printf %%s",
		   copying.data);
	local_add_word(script, buf_text(&text));
	buf_puts(script, " >" PLAIN_FOLDER "/overlay && export GOFLAGS=\"$GOFLAGS -overlay=" PLAIN_FOLDER
			 "/overlay\"\n");
}

static bool has_native_sources(const struct fileset *files)
{
	EACH(path, &files->paths)
		if (path_is_listed(*path, NATIVE_SOURCES))
			return true;
	return false;
}

static bool plan(struct build_plan *out, const struct build_request *request)
{
	AUTO_BUILD_CALLS calls = {0};
	AUTO_BUF command = {0};

	if (!is_plain_go(request->proof))
		return false;
	build_calls_read(&calls, request->command);
	for (size_t i = 0; i < calls.len && add_call(&command, &calls.items[i]);)
		i++;
	/* A command that is not understood might write a header before it compiles. */
	if (!command.len)
		return !has_native_sources(request->files);
	if (request->is_repeated) {
		out->command = TAKE(command);
		edits_add_all(&out->edits, request->edits);
		edits_add_all(&out->edits, request->proof);
		hide_decoy_from_compiler(&out->script, request);
	}
	return true;
}

static bool notices(const struct edit *edit, bool of_proof)
{
	(void)of_proof;
	return ends_with(edit->path, ".go");
}

const struct build_recipe go_build = {STRINGS("go-build"), plan, notices, .merges = true};
