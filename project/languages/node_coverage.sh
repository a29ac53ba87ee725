# shellcheck shell=bash
# Makes each Node that the command starts load node_coverage.cjs. The command's own shell reads this file.

# A script may set NODE_OPTIONS for its runner, so a `node` on the PATH puts the option back.
mkdir "${BASH_SOURCE[0]%/*}/bin"
cat >"${BASH_SOURCE[0]%/*}/bin/node" <<'END'
#!/bin/sh
folder=${0%/bin/node}
case $NODE_OPTIONS in
*"$folder"*) ;;
*) export NODE_OPTIONS="--require $folder/coverage.cjs $NODE_OPTIONS" ;;
esac
exec "$(PATH=${PATH##*"$folder/bin:"} command -v node)" "$@"
END
chmod +x "${BASH_SOURCE[0]%/*}/bin/node"

assay_survey_node() {
	local folder=${BASH_SOURCE[0]%/*} number

	while read -r number _; do
		if [[ $number != /* && -e $folder/out/loaded && ! -e $folder/out/$number.code ]]; then
			NODE_OPTIONS='' "$folder/node" --experimental-vm-modules "$folder/coverage.cjs"
			return
		fi
	done <"$folder/wanted"
}

if type -P node >/dev/null; then
	ln -s "$(type -P node)" "${BASH_SOURCE[0]%/*}/node"
	export NODE_OPTIONS="--require ${BASH_SOURCE[0]%/*}/coverage.cjs${NODE_OPTIONS:+ $NODE_OPTIONS}"
	export PATH=${BASH_SOURCE[0]%/*}/bin:$PATH
	trap 'assay_survey_node >/dev/null 2>&1 || :' EXIT
fi
