#include "project/environment/packages.h"

#include "project/environment/conda.h"
#include "util/path.h"
#include "util/processor.h"
#include "util/regex.h"

#define MOST_GUESSES 8 /* each may cost set-up a second */

struct counterpart {
	const char *debian; /* globs of names, separated by spaces */
	const char *conda;  /* names, likewise */
	const char *file;   /* a glob below /usr that shows that a host has it, whatever its system */
};

#define PC(name) "{lib,lib64,lib/*,share}/pkgconfig/" name ".pc"

static const struct counterpart counterparts[] = {
	{"autoconf", "autoconf", "bin/autoconf"},
	{"automake", "automake", "bin/automake"},
	{"bison", "bison", "bin/bison"},
	{"check", "check", PC("check")},
	{"cmake", "cmake", "bin/cmake"},
	{"ffmpeg", "ffmpeg", "bin/ffmpeg"},
	{"flex", "flex", "bin/flex"},
	{"gawk", "gawk", "bin/gawk"},
	{"gettext autopoint", "gettext", "bin/msgfmt"},
	{"ghostscript", "ghostscript", "bin/gs"},
	{"gperf", "gperf", "bin/gperf"},
	{"graphviz libgraphviz-dev graphviz-dev", "graphviz", "bin/dot"},
	{"imagemagick libmagickwand-dev", "imagemagick", "bin/convert"},
	{"jq", "jq", "bin/jq"},
	{"libboost*-dev", "libboost-devel", "include/boost/version.hpp"},
	{"libbz2-dev", "bzip2", "include/bzlib.h"},
	{"libcairo2-dev libcairo2", "cairo", PC("cairo")},
	{"libcbor-dev", "libcbor", PC("libcbor")},
	{"libcmocka-dev", "cmocka", PC("cmocka")},
	{"libcurl*-dev", "libcurl", PC("libcurl")},
	{"libeigen3-dev", "eigen", "include/eigen3"},
	{"libexpat*-dev", "expat", "include/expat.h"},
	{"libffi-dev", "libffi", PC("libffi")},
	{"libfmt-dev", "fmt", PC("fmt")},
	{"libfreetype*-dev", "freetype", PC("freetype2")},
	{"libgdal-dev gdal-bin", "libgdal-core", "bin/gdal-config"},
	{"libgeos-dev", "geos", "bin/geos-config"},
	{"libglib2.0-dev", "glib", PC("glib-2.0")},
	{"libgmp*-dev", "gmp", "include/{,*/}gmp.h"},
	{"libgtest-dev libgmock-dev googletest", "gtest gmock", "include/gtest"},
	{"libicu-dev", "icu", PC("icu-uc")},
	{"libjpeg*-dev", "libjpeg-turbo", "include/jpeglib.h"},
	{"libldap*-dev", "openldap", "include/ldap.h"},
	{"liblz4-dev", "lz4-c", "include/lz4.h"},
	{"liblzma-dev", "xz", "include/lzma.h"},
	{"libmagic1 libmagic-dev", "libmagic", "lib*/{,*/}libmagic.so.1"},
	{"libmariadb*-dev* *libmysqlclient-dev", "mysql-devel", "bin/{mysql,mariadb}_config"},
	{"libncurses*-dev", "ncurses", "include/curses.h"},
	{"libonig-dev", "oniguruma", PC("oniguruma")},
	{"libpcre2-dev", "pcre2", "include/pcre2.h"},
	{"libpcsclite-dev", "pcsclite", PC("libpcsclite")},
	{"libpng*-dev", "libpng", "include/png.h"},
	{"libpq-dev libpq5", "libpq", PC("libpq")},
	{"libreadline*-dev", "readline", "include/readline"},
	{"libsasl2-dev", "cyrus-sasl", "include/sasl"},
	{"libsodium-dev", "libsodium", "include/sodium.h"},
	{"libsqlite3-dev sqlite3", "sqlite", "include/sqlite3.h"},
	{"libssl-dev", "openssl", "include/openssl/ssl.h"},
	{"libtool libtool-bin libltdl-dev", "libtool", "bin/libtoolize"},
	{"libudev-dev", "libudev", "include/libudev.h"},
	{"libuv1-dev", "libuv", "include/uv.h"},
	{"libxml2-dev libxml2-utils", "libxml2-devel", "include/libxml2"},
	{"libxslt*-dev xsltproc", "libxslt", "include/libxslt"},
	{"libyaml-dev", "yaml", "include/yaml.h"},
	{"libzstd-dev", "zstd", "include/zstd.h"},
	{"meson", "meson", "bin/meson"},
	{"nasm", "nasm", "bin/nasm"},
	{"ninja-build", "ninja", "bin/ninja"},
	{"pandoc", "pandoc", "bin/pandoc"},
	{"pkg-config pkgconf", "pkg-config", "bin/pkg-config"},
	{"poppler-utils", "poppler", "bin/pdftotext"},
	{"protobuf-compiler libprotobuf-dev", "libprotobuf", "bin/protoc"},
	{"swig", "swig", "bin/swig"},
	{"zlib1g-dev libz-dev", "zlib", "include/zlib.h"},
};

static void add_words(struct strvec *out, const char *words)
{
	for (struct span rest = span_of(words), word; span_next(&rest, ' ', &word);) {
		AUTO_FREE char *copy = span_dup(word);

		if (!strvec_has(out, copy))
			strvec_adopt(out, TAKE(copy));
	}
}

static const struct counterpart *counterpart_of(const char *package)
{
	for (size_t i = 0; i < COUNT(counterparts); i++) {
		AUTO_STRVEC names = {0};

		add_words(&names, counterparts[i].debian);
		if (path_matches_any(package, strvec_strings(&names)))
			return &counterparts[i];
	}
	return NULL;
}

/* `library` is the "foo" of libfoo-dev, or NULL. */
static bool is_installed(const struct system *system, const char *package, const struct counterpart *known,
			 const char *library)
{
	return system_has_any(system, "/var/lib/dpkg/info/%s{,:" PROCESSOR_NAME "}.md5sums", package) ||
	       (known ? system_has_any(system, "/usr/{,local/}%s", known->file)
		      : system_has_program(system, package)) ||
	       (!known && library &&
		system_has_any(system, "/usr/{,local/}lib{,64,/" PROCESSOR_TRIPLET "}/lib%s.so", library));
}

void packages_choose(struct strvec *out, struct stack_draft *draft)
{
	bool can_install = draft->declared.packages.len && conda_is_available(draft);
	AUTO_STRVEC lacking = {0};
	AUTO_BUF names = {0};
	size_t guesses = 0;

	EACH(package, &draft->declared.packages) {
		if (!regex_test(span_of(*package), "\\A[a-z0-9][a-z0-9.+-]{1,80}\\z") ||
		    strvec_has(&lacking, *package))
			continue;
		const struct counterpart *known = counterpart_of(*package);
		AUTO_FREE char *library =
			regex_first(span_of(*package), "\\Alib([a-z][a-z0-9-]*?)(?:-[\\d.-]+)?-dev\\z");

		if (is_installed(&draft->system, *package, known, library))
			continue;
		if (can_install && known) {
			add_words(out, known->conda);
			continue;
		}
		/* Debian's libfoo-dev is often conda-forge's libfoo, but only set-up can tell. */
		if (can_install && library && guesses++ < MOST_GUESSES) {
			AUTO_FREE char *guess = xformat("lib%s", library);

			add_words(out, guess);
		}
		strvec_push(&lacking, *package);
	}
	strvec_sort(out);
	strvec_sort(&lacking);
	strvec_join(&names, &lacking, ", ");
	if (lacking.len)
		strvec_pushf(&draft->stack->unmet, "the project asks for %s, which %s lacks",
			     buf_text(&names), system_name(&draft->system));
}
