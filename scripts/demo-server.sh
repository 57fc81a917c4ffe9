#!/usr/bin/env bash
# Serves the example course with one more assignment, which is open, and prints two sign-in links.
# `make demo-server` runs it.
set -euo pipefail
demo=${1:?give a folder for the course}
grader=${GRADER:-./pathgrade}

rm -rf "$demo"
"$grader" init course "$demo/term" 2>/dev/null
"$grader" init hunts "$demo/term/suites/second" 2>/dev/null
"$grader" init "$demo/term/suites/second" "$demo/work" --examples 2>/dev/null
cat >>"$demo/term/suites/second/assignment.toml" <<'END'

[[part]]
name = "Style"
points = 2
manual = true
END
cat >>"$demo/term/course.toml" <<END

[[assignment]]
name = "lab3"
suite = "suites/second"
category = "Labs"
due = "$(date -d '+7 days' +%F) 23:59"
group_size = 2
END

coproc server { exec "$grader" serve "$demo/term"; }
server_id=$!
trap 'kill "$server_id" 2>/dev/null' EXIT
read -r address <&"${server[0]}"
link() { "$grader" course links "$demo/term" --url "$address" --only "$1" | grep -o 'http[[:graph:]]*'; }
student=$(link always-on-time@example.edu)
wrong=("$demo"/work/wrong-*)
cat <<END

A student: $student
A TA:      $(link ta@example.edu)

Open each in a window of its own, one of them private. Hand in a folder of $demo/work on the page, or run:
  $grader submit lab3 ${wrong[0]} --link '$student'
END
wait "$server_id"
