#!/bin/bash
# Stands in for `go` while go_coverage.sh is in use, and notes whether tests ran with its overlay.
folder=${0%/*}
export PATH=${PATH//"$folder:"/}
[[ $GOFLAGS == *-overlay* ]] || export GOFLAGS="${GOFLAGS:+$GOFLAGS }-overlay=$folder/overlay.json"

read -ra flags <<<"$GOFLAGS"
verb=$1 from=. covers='' profile='' previous=''
[ "$1" != -C ] || verb=$3 from=$2
for word in "${flags[@]}" "$@"; do
	case ${word/#--/-} in
	-args) break ;;
	-overlay="$folder"/*) ;;
	-overlay*) : >"$folder/out/doubt" ;;
	-coverprofile=*) covers=yes profile=${word#*=} ;;
	-cover | -cover=true | -cover[mp]*) covers=yes ;;
	esac
	[ "${previous/#--/-}" != -coverprofile ] || profile=$word
	previous=$word
done
[ "$verb" != test ] || : >"$folder/out/tested"
[ "$covers" ] || exec go "$@"

# Go's own coverage ignores the overlay in the packages that it counts, so its profile speaks for those.
if [ "$verb" != test ]; then
	[[ $verb != @(build|install|run) ]] || : >"$folder/out/doubt"
	exec go "$@"
fi
if [ ! "$profile" ]; then
	profile=$folder/profile.$$
	GOFLAGS+=" -coverprofile=$profile"
fi
go "$@"
status=$?
# A package that crashes leaves nothing in the profile.
{ ((status == 0)) && cd "$from" && cat -- "$profile" >>"$folder/out/profile"; } 2>/dev/null || : >"$folder/out/doubt"
exit $status
