#!/bin/sh
# Stands in for a compiler, so that a student's own build gets the flags in PATHGRADE_FLAGS.
here=${0%/*}
PATH=${PATH#*:}
links=yes
for word do
    shift
    case $word in
        -c | -E | -S | -M | -MM | -fsyntax-only) links=no ;;
        # Each of these loses the line numbers, or does not work with our flags.
        -static | -static-pie | -s | -Wl,-s | -flto* | -Werror* | -Wfatal-errors) continue ;;
        -pedantic-errors | -fsanitize=* | -fmax-errors=*) continue ;;
    esac
    set -- "$@" "$word"
done
if [ -e "$here/runtime.h" ]; then set -- -include "$here/runtime.h" "$@"; fi
if [ -e "$here/runtime.c" ] && [ $links = yes ]; then set -- "$@" "$here/runtime.c"; fi
# shellcheck disable=SC2086 # The flags are separate words.
exec "${0##*/}" "$@" $PATHGRADE_FLAGS
