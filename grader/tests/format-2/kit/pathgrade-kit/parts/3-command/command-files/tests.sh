#!/bin/sh
cc -o sum sum.c && [ "$(echo 2 2 | ./sum)" = 4 ] && echo "ok 1 - adds"
echo "1..1"
