# shellcheck shell=bash
# Gives Go an overlay in which the added lines mark themselves. The command's own shell reads this file.
#
# `go tool cover` finds the blocks of each changed file. Those with an added line write their mark when they first
# run, and the other counters are taken out. Unlike -cover, this holds through a panic and in a program that a test
# builds, and it changes nothing that Go prints.
(
	folder=${BASH_SOURCE[0]%/*}

	# Lists the blocks that have a line in one of the ranges: the number, and the line and column of each end.
	added_blocks() {
		local first last columns block range

		while IFS=$', \t' read -r first last columns _ block; do
			[[ $columns == 0x* ]] || continue
			for range in $1; do
				((first <= ${range#*-} && last >= ${range%-*})) || continue
				echo "${block//[][]/} $first $((columns & 0xffff)) $last $((columns >> 16))"
				break
			done
		done
	}

	# Prints the file with marks in place of its counters. No line moves.
	add_marks() {
		local name=$1 output=$2 block=0 most=0 marks=

		while read -r block _; do
			marks+="s/$name\\.Count\\[$block\\] = 1/${name}Mark($block)/"$'\n'
			most=$block
		done <"$output.blocks"
		sed -E -f <(printf '%s' "$marks") -e "1d; /^var $name = struct/,\$d; s/$name\\.Count\\[[0-9]+\\] = 1;//g" \
			-e '/^\/\*/{ :comment; /\*\//!{ n; b comment; }; }' \
			-e "0,/^package [[:alnum:]_]+/s//&; import ${name}OS \"os\"/"
		cat <<-END

			var ${name}Ran [$most + 1]bool
			var _ = ${name}Save(0)

			//go:norace
			func ${name}Mark(block int) {
				if !${name}Ran[block] {
					${name}Ran[block] = true
					${name}Save(block + 1)
				}
			}

			func ${name}Save(place int) error {
				file, err := ${name}OS.OpenFile("$output.ran", ${name}OS.O_WRONLY, 0)
				if err == nil {
					file.WriteAt([]byte{1}, int64(place))
					file.Close()
				}
				return err
			}
		END
	}

	replaced=
	while IFS=$'\t' read -r number ranges path; do
		name=assayCover$number output=$folder/out/$number
		if [ ! "$path" ] || grep -q '^//line ' "$path"; then continue; fi
		go tool cover -mode=set -var="$name" -o "$folder/counted" "$path" </dev/null || continue
		sed -n "/^var $name = struct/,\$p" "$folder/counted" | added_blocks "$ranges" >"$output.blocks"
		: >"$output.ran"
		[ -s "$output.blocks" ] || continue
		add_marks "$name" "$output" <"$folder/counted" >"$folder/$number.go"
		replaced+="${replaced:+,}\"$path\":\"$folder/$number.go\""
		# The package must be compiled again anyway, and that takes half as long with no inlining.
		[ "$1" != lines ] || (cd "${path%/*}" && go list -find -f ' -gcflags={{.ImportPath}}=-l' </dev/null)
	done <"$folder/wanted" >"$folder/flags"
	echo "{\"Replace\":{$replaced}}" >"$folder/overlay.json"
	chmod +x "$folder/go"
) 2>/dev/null

if type -P go >/dev/null && [[ $GOFLAGS != *-overlay* ]]; then
	export GOFLAGS="${GOFLAGS:+$GOFLAGS }-overlay=${BASH_SOURCE[0]%/*}/overlay.json"
	GOFLAGS+=$(tr -d '\n' <"${BASH_SOURCE[0]%/*}/flags")
	[ "$1" != lines ] || export GOGC=400
	export PATH=${BASH_SOURCE[0]%/*}:$PATH
fi
