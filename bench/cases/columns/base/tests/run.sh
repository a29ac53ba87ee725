#!/bin/sh
failed=0

# expect NAME INPUT OUTPUT [OPTION...], where OUTPUT ends with the exit status
expect() {
	name=$1 input=$2 wanted=$(printf '%b' "$3")
	shift 3
	actual=$(printf '%b' "$input" | build/columns "$@" 2>/dev/null; echo "$?")
	if [ "$actual" = "$wanted" ]; then
		echo "ok $name"
	else
		printf 'not ok %s\n%s\n' "$name" "$actual"
		failed=1
	fi
}

expect aligns 'fruit,from\npêche,Lyon\nfig,İzmir\n' 'fruit  from\n-----  -----\npêche  Lyon\nfig    İzmir\n0'
expect no-input '' '0'
expect crlf 'a,b\r\n1,2\r\n' 'a,b\n1,2\n0' -c
expect quotes 'a,b\n"x,""y""","1\n2"\n"z",3' 'a,b\n"x,""y""","1\n2"\nz,3\n0' -c
expect sorts 'n\npear\n10\nfig\n9\n-2\n' 'n\n-2\n9\n10\nfig\npear\n0' -c -s n
expect keeps-ties 'k,v\n2,a\n1,b\n2,c\n1,d\n' 'k,v\n1,b\n1,d\n2,a\n2,c\n0' -c -s k
expect extra-field 'a,b\n1,2,3\n' '1'
expect open-quote 'a\n"1\n' '1'
expect unknown-column 'a\n1\n' '2' -s b

exit "$failed"
