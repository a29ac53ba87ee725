# shellcheck shell=bash disable=SC2034,SC2154
# MySQL and MariaDB, for control.sh. Users have every privilege, since test runners make databases of their own.

ready_line="ready for connections"
stop_signal=TERM
prefix=${program%/*/*}
PATH=$prefix/bin:$PATH

# Small files are quick to copy, and nothing needs to survive a crash.
options=(--no-defaults --basedir="$prefix" --skip-name-resolve --skip-log-bin --character-set-server=utf8mb4
	--performance-schema=OFF --innodb-buffer-pool-size=32M --innodb-flush-log-at-trx-commit=0
	--innodb-use-native-aio=0 --innodb-doublewrite=0 --innodb-buffer-pool-load-at-startup=0)
if [[ $program == */mariadbd ]]; then
	client=mariadb dump=mariadb-dump
	options+=(--innodb-log-file-size=8M)
else
	client=mysql dump=mysqldump
	options+=(--loose-mysqlx=OFF --loose-innodb-redo-log-capacity=8M --loose-mysql-native-password=ON)
fi

# The scripts here use an account of their own, which leaves root to be declared like any other user.
initialise() {
	if [[ $client == mariadb ]]; then
		mariadb-install-db "${options[@]}" --datadir="$data" --skip-test-db
	else
		"$program" "${options[@]}" --datadir="$data" --initialize-insecure
	fi >"$run/initialise.log" 2>&1 || { cat "$run/initialise.log" && return 1; }
	cat >"$run/first.sql" <<-'SQL'
		CREATE USER IF NOT EXISTS assay@localhost;
		GRANT ALL ON *.* TO assay@localhost WITH GRANT OPTION;
		DROP USER IF EXISTS root@localhost, root@'127.0.0.1', root@'::1';
	SQL
	options+=(--init-file="$run/first.sql")
}

# Port 0 asks for the socket alone. Clients take "localhost" to mean the socket in $MYSQL_UNIX_PORT.
serve() {
	if ((port)); then
		ln -sfn "$run/socket" /tmp/mysql.sock
		options+=(--port="$port")
	else
		options+=(--skip-networking)
	fi
	exec "$program" "${options[@]}" --datadir="$data" --socket="$run/socket" --pid-file="$run/server.pid" \
		--tmpdir="$run" --secure-file-priv=
}

sql() {
	"$client" --no-defaults --socket="$1/socket" --user=assay --default-character-set=utf8mb4 "${@:2}"
}

add_accounts() {
	{
		echo "SET sql_mode = NO_BACKSLASH_ESCAPES;"
		for i in "${!users[@]}"; do
			echo "CREATE USER IF NOT EXISTS '${users[i]//\'/\'\'}' IDENTIFIED BY '${passwords[i]//\'/\'\'}';"
			echo "GRANT ALL ON *.* TO '${users[i]//\'/\'\'}' WITH GRANT OPTION;"
		done
		for database in "${databases[@]}"; do
			echo "CREATE DATABASE IF NOT EXISTS \`${database//\`/\`\`}\`;"
		done
	} | sql "$1" --binary-mode || return
	# The image's scripts expect these.
	export MYSQL_UNIX_PORT=$1/socket MYSQL_USER=${users[0]} MYSQL_PASSWORD=${passwords[0]} \
		MYSQL_DATABASE=${databases[0]}
	for i in "${!users[@]}"; do
		[[ ${users[i]} != root ]] || export MYSQL_ROOT_PASSWORD=${passwords[i]}
	done
}

load() {
	sql "$run" ${databases[0]:+"--database=${databases[0]}"}
}

# Not every installation has the program that dumps. Without it the databases are made empty.
copy_to() {
	add_accounts "$1" || return
	"$dump" --no-defaults --socket="$run/socket" --user=assay --databases -- "${databases[@]}" | sql "$1"
	return 0
}
