#!/bin/sh
set -eu

actual=$(printf 'a,b,c,d\nw,,,fig\nx\ny,,,7\nz,1\n' | build/columns -c -s d)
echo "$actual"
[ "$actual" = "$(printf 'a,b,c,d\ny,,,7\nx,,,\nz,1,,\nw,,,fig')" ]
