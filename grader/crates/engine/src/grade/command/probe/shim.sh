#!/bin/sh
# Stands on PATH for a tool. The line that the grader adds above sets $real to the tool's own path.
probes=${0%/*}/..
real=${real:?}

case ${0##*/} in
    py*)
        # With these options Python would not read PYTHONPATH.
        case $1 in
            -I) shift && set -- -s "$@" && export PYTHONPATH='' PYTHONSAFEPATH=1 ;;
            -E) shift && PYTHONPATH= ;;
        esac
        # The command may have set a PYTHONPATH of its own.
        PYTHONPATH=$probes/python${PYTHONPATH:+:$PYTHONPATH} exec "$real" "$@"
        ;;
    java)
        # As arguments, the options do not make the JVM print a line about them.
        options=$JDK_JAVA_OPTIONS
        unset JDK_JAVA_OPTIONS
        # shellcheck disable=SC2086 # The options are separate words.
        exec "$real" $options "$@"
        ;;
    javac)
        # It ends before the JVM's optimising compiler could pay for itself.
        set -- -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData "$@"
        ;;
esac

# A compiler. What it makes is saved, so that running one test again does not compile again.
cd -P . || exit
work=$(cd -P "$probes/.." && pwd)
key=$(printf '%s\n' "${PWD#"$work"}" "$real" "$@" | cksum | tr ' ' -)
# The same line may be run twice, on other sources.
while [ -e "$probes/seen-$key" ]; do key=$key+; done
stamp=$probes/seen-$key
saved=$probes/built/$key.tar
: >"$stamp"
if [ -e "$saved" ] && tar -xmf "$saved" -C "$work"; then exit 0; fi
# It may quote the student's source, so the grader must know its words from a test's report.
"$real" "$@" >"$probes/logs/$key.out" 2>"$probes/logs/$key.err"
status=$?
cat "$probes/logs/$key.out"
cat "$probes/logs/$key.err" >&2
[ $status = 0 ] || exit $status
# Beside another compiler, as under `make -j`, a new file may be that one's and half written.
case $MAKEFLAGS in *-j*) exit 0 ;; esac
(
    cd "$work" || exit
    made=$(find . -path ./.pathgrade -prune -o -type f -newer "$stamp" -print)
    [ -z "$made" ] || printf '%s\n' "$made" | tar -cf "$saved" -T - || rm -f "$saved"
) >/dev/null 2>&1
exit 0
