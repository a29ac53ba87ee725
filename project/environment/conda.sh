# shellcheck shell=bash
# What set-up uses to install packages from conda-forge. conda.c writes the calls.

conda_cache=$HOME/.tools/cache
mkdir -p "$conda_cache"

# conda_fail WHAT: ends set-up. The status is that of a missing program, for which no change is blamed.
conda_fail() {
	echo "error: micromamba could not install $1 from conda-forge:"
	cat "$conda_cache/errors"
	exit 127
}

# conda_try PREFIX ARGUMENT...: fails if conda-forge lacks a package. Any other failure ends set-up, since
# the layer would stay incomplete after the network came back.
conda_try() {
	HOME=$conda_cache "$ASSAY_MICROMAMBA" create --yes --no-rc --root-prefix "$conda_cache/root" \
		--override-channels --channel "$ASSAY_CONDA_CHANNEL" --prefix "$@" 2>"$conda_cache/errors" && return
	grep -q 'Could not solve' "$conda_cache/errors" || conda_fail "${*:2}"
	return 1
}

# conda_try_each PREFIX PACKAGE...: installs as many of the packages as it can.
conda_try_each() {
	local package kept=()

	conda_try "$@" && return
	for package in "${@:2}"; do
		if conda_try "$1" --dry-run "${kept[@]}" "$package" >/dev/null; then
			kept+=("$package")
		else
			echo "conda-forge has no $package that fits; going on without it"
		fi
	done
	[ ${#kept[@]} = 0 ] || conda_try "$1" "${kept[@]}"
}

# conda_link_programs PREFIX PACKAGE...: links those of the packages' own programs that the host has too.
conda_link_programs() {
	local package program

	mkdir -p "$1/preferred"
	for package in "${@:2}"; do
		grep -sho '"bin/[^"/]*"' "$1/conda-meta/$package"-[0-9]*.json
	done | tr -d '"' | while read -r program; do
		[ "$(type -P "${program#bin/}")" = "$1/$program" ] || ln -sf "$1/$program" "$1/preferred/"
	done
}

# conda_link_libraries PREFIX: links the shared libraries that the host lacks. The loader is shown only these,
# so the host's programs keep their own.
conda_link_libraries() {
	local library known

	known=$(ldconfig -p)
	mkdir -p "$1/missing"
	for library in "$1"/lib/*.so.*; do
		[[ ! -e $library || $known == *$'\t'"${library##*/} "* ]] || ln -sf "$library" "$1/missing/"
	done
}

# The records of what was installed hold the channel's address, which may hold a token.
conda_clean() {
	rm -rf "$conda_cache" "$HOME"/.tools/*/conda-meta
}
