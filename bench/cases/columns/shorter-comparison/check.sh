#!/bin/sh
set -eu

actual=$(printf 'n\n0.9\n5000000000\n0.5\n0.25\n' | build/columns -c -s n)
echo "$actual"
[ "$actual" = "$(printf 'n\n0.25\n0.5\n0.9\n5000000000')" ]
