#!/bin/sh
# Compares the assembly of a file with and without -DDIRECT. Usage: check_same_code.sh SOURCE COMPILER [FLAGS]
set -eu
source=$1
shift
instructions() { "$@" -std=c++20 -O2 -S -o - "$source" | grep -E '^\s+[a-z]'; }
direct=$(instructions "$@" -DDIRECT)
dispatched=$(instructions "$@")
printf 'direct:\n%s\ndispatched:\n%s\n' "$direct" "$dispatched"
[ "$direct" = "$dispatched" ]
