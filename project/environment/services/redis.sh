# shellcheck shell=bash disable=SC2034,SC2154
# Redis and Valkey, for control.sh.

ready_line="eady to accept connections"
stop_signal=TERM

initialise() {
	mkdir "$data"
}

# A save point that never comes makes the server save when it is stopped. Port 0 asks for the socket alone.
serve() {
	local options=(--port "$port" --unixsocket "$run/socket" --dir "$data" --save 999999999 1 --protected-mode no)

	for i in "${!users[@]}"; do
		if [[ ${users[i]} != default ]]; then
			options+=(--user "${users[i]}" on ">${passwords[i]}" allkeys allchannels allcommands)
		elif [[ ${passwords[i]} ]]; then
			options+=(--requirepass "${passwords[i]}")
		fi
	done
	exec "$program" "${options[@]}"
}

# Accounts are options of the server, and its image runs no scripts.
add_accounts() { :; }
load() { :; }

# The projects share the first one's keys and passwords.
copy_to() { :; }
