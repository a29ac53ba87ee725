# shellcheck shell=bash disable=SC2034,SC2154
# PostgreSQL, for control.sh. Users are superusers, as in the official image.

ready_line="database system is ready to accept connections"
stop_signal=INT
PATH=${program%/*}:$PATH

# The image sorts text as English does. Few hosts have that locale, and ICU comes nearest to it.
initialise() {
	local options=(--pgdata "$data" --username postgres --encoding UTF8 --auth trust --no-sync --wal-segsize 1)

	initdb "${options[@]}" --locale en_US.UTF-8 ||
		initdb "${options[@]}" --locale C.UTF-8 --locale-provider icu --icu-locale en-US ||
		initdb "${options[@]}" --locale C || return
	allow "$data" "$([[ $trusting ]] && echo trust || echo md5)"
}

# The sandbox's own user needs no password, like a developer on their own machine.
allow() {
	printf '%s\n' "local all all trust" "host all sandbox all trust" "host all all all $2" "host replication all all $2" >"$1/pg_hba.conf"
}

# Port 0 asks for the socket alone.
serve() {
	local addresses='*'

	((port)) || addresses='' port=5432
	chmod 700 "$data"
	rm -f "$data/postmaster.pid"
	echo "$port" >"$run/port"
	exec "$program" -D "$data" -k "$run" -h "$addresses" -p "$port" -c fsync=off -c full_page_writes=off \
		-c synchronous_commit=off -c shared_buffers=32MB -c max_wal_size=64MB -c jit=off -c lc_messages=C \
		-c timezone=UTC -c dynamic_shared_memory_type=mmap -c log_min_messages=log -c log_min_error_statement=panic
}

# client PROGRAM RUN [ARGUMENT...]
client() {
	PGDATABASE=${PGDATABASE:-postgres} "$1" --host "$2" --port "$(<"$2/port")" --username postgres "${@:3}"
}

sql() {
	client psql "$1" --no-psqlrc --quiet --set ON_ERROR_STOP=1 "${@:2}"
}

add_accounts() {
	local users=("${users[@]}" sandbox)

	for i in "${!users[@]}"; do
		sql "$1" --set "user=${users[i]}" --set "password=${passwords[i]}" <<-'SQL' || return
			SELECT format('CREATE ROLE %I', :'user') WHERE :'user' NOT IN (SELECT rolname FROM pg_roles) \gexec
			ALTER ROLE :"user" LOGIN SUPERUSER CREATEDB CREATEROLE PASSWORD :'password';
		SQL
	done
	for database in "${databases[@]}"; do
		sql "$1" --set "name=$database" --set "user=${users[0]}" <<-'SQL' || return
			SELECT format('CREATE DATABASE %I OWNER %I', :'name', :'user')
			WHERE :'name' NOT IN (SELECT datname FROM pg_database) \gexec
		SQL
		for extension in "${extensions[@]}"; do
			PGDATABASE=$database sql "$1" --command "CREATE EXTENSION IF NOT EXISTS $extension" || return
		done
	done
	# The image's scripts expect these.
	export PGHOST=$1 PGPORT=$port PGUSER=${users[0]} POSTGRES_USER=${users[0]} POSTGRES_PASSWORD=${passwords[0]} \
		POSTGRES_DB=${databases[0]}
}

load() {
	PGDATABASE=${databases[0]} sql "$run" --username "${users[0]}"
}

# Two projects may give one user different passwords, so none is asked for. A table that both have stays as it is.
copy_to() {
	allow "$1/data" trust && kill -HUP "$(<"$1/pid")" && add_accounts "$1" || return
	for database in "${databases[@]}"; do
		PGDATABASE=$database client pg_dump "$run" --format custom |
			client pg_restore "$1" --no-data-for-failed-tables --dbname "$database"
	done
	return 0
}
