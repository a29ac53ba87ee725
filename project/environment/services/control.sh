# shellcheck shell=bash disable=SC2154
# Creates, starts and stops one server in the sandbox. The script that runs there has three parts: the settings
# that project/environment/services.c writes, the server's own file from this folder, and this file.
#
# The settings are `title`, `folder`, `port`, `program` and `trusting`, and the arrays `users`, `passwords`,
# `names`, `databases`, `extensions` and `scripts`. The server's file sets `ready_line` and `stop_signal`, and defines:
#
#   initialise        makes empty data in $data
#   serve             replaces the shell with the server, on $data, with its socket in $run
#   add_accounts RUN  makes the users and databases in the server whose socket is in RUN
#   load              runs the statements on its input in the first database
#   copy_to RUN       copies this server's data into the server whose socket is in RUN

runs=/var/tmp/.assay-services
network=$(readlink /proc/self/ns/net)
owner=$runs/${network//[^0-9]/}-$title-$port # the run folder of the server that has the port in this command

fail() {
	echo "assay: $title could not $1, so the command did not run. Its last words were:" >&3
	tail -n 12 "$run/log" >&3
	exit 127
}

# Makes a run folder, which stays locked for as long as a process of ours lives. Commands that share a workspace
# leave such folders behind when they are killed, so the unlocked ones are removed first.
open_run() {
	mkdir -p $runs && exec 8<$runs && flock 8 || exit 127
	for old in "$runs"/*; do
		[[ ! -d $old ]] || flock -n "$old" rm -rf "$old"
	done
	run=$owner
	[[ ! -d $run ]] || run=$owner-$$
	mkdir "$run" && exec 9<"$run" && flock 9 || exit 127
	exec 8<&- 3>&2 >>"$run/log" 2>&1
}

# The server gets a process group of its own, so that a test which signals its own group does not end it.
launch() {
	set -m
	serve 3>&- &
	set +m
	echo $! >"$run/pid"
	until [[ $(<"$run/log") == *"$ready_line"* ]]; do
		kill -0 $! 2>/dev/null || fail start
		sleep 0.02
	done
}

halt() {
	local pid
	pid=$(<"$run/pid")
	kill "-$stop_signal" "$pid" || fail "keep running"
	while kill -0 "$pid" 2>/dev/null; do
		sleep 0.02
	done
}

add_names() {
	[[ -z ${names[*]} || ! -w /etc/hosts ]] || echo "127.0.0.1 ${names[*]}" >>/etc/hosts
}

# These are the files that the server's image would find in /docker-entrypoint-initdb.d. A shell script
# may need other files of that image, and the tests may do without it.
run_scripts() {
	for script in "${scripts[@]}"; do
		case $script in
		*.sql) load <"$script" ;;
		*.sql.gz) gzip -dc "$script" | load ;;
		*.sh) bash "$script" 3>&- || echo "going on without $script" ;;
		esac || fail "run $script"
	done
}

# Set-up works on the data that the layer keeps.
create() {
	data=$folder/data
	open_run
	rm -rf "$data"
	initialise || fail "make its data"
	launch
	add_accounts "$run" || fail "make its users and databases"
	add_names
	run_scripts
}

stop() {
	run=$owner
	exec 3>&2 >>"$run/log" 2>&1
	halt
}

# Every other command works on a copy. If another project's server has the port, that one serves both projects.
start() {
	open_run
	data=$run/data
	cp -r --sparse=always "$folder/data" "$data" || fail "copy its data"
	add_names
	if [[ $run == "$owner" ]]; then
		launch
	else
		port=0
		launch
		copy_to "$owner" || fail "share its port with another project"
		halt
	fi
}

"$1"
