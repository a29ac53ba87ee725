#!/bin/sh
set -eu

input='a;b
"x;y";z'
actual=$(echo "$input" | build/columns -d ';' -c | build/columns -d ';')
echo "$actual"
[ "$actual" = "$(echo "$input" | build/columns -d ';')" ]
