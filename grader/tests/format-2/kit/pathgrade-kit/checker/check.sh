#!/bin/sh
[ "$(cat)" = "$(cat "$2")" ] && exit 42
exit 43
