# shellcheck shell=sh
# Reviews what is pushed. `assay hook uninstall` removes this file, and restores any earlier hook.

earlier="$(dirname "$0")/pre-push.before-assay"

# Both hooks need the list of refs. The dot keeps its last newline.
limit=$(command -v timeout) || limit=
refs=$(${limit:+"$limit" 10} cat || :; echo .)
refs=${refs%.}

if [ -e "$earlier" ]; then
	printf %s "$refs" | run_earlier "$@" || exit
fi

[ -x "${program:-}" ] || program=$(command -v assay) || {
	echo "assay: not found, so this push is not reviewed; install it, or remove $0" >&2
	exit 0
}

# Only a verdict stops the push: 1 is a confirmed bug, and 3 an incomplete review under assay.strict.
printf %s "$refs" | "$program" hook run "$@" || case $? in
1 | 3) exit 1 ;;
*) echo "assay: failed, so this push is not reviewed" >&2 ;;
esac
