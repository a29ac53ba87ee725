#!/bin/sh
set -eu

actual=$(printf 'a,b,c\n1,,3\n4,5,""\n' | build/columns -c)
echo "$actual"
[ "$actual" = "$(printf 'a,b,c\n1,,3\n4,5,')" ]
