#!/bin/sh
# Runs the command in $1, with the probes where each language's runtime finds them.
PATHGRADE_PROBES=$PWD/.pathgrade
# This shell's descriptors can be opened even by a process that did not inherit them.
PATHGRADE_SHELL=/proc/$$/fd
PATHGRADE_EVENTS=$PATHGRADE_SHELL/${PATHGRADE_REPORT##*/}
PATH=$PATHGRADE_PROBES/bin:$PATH
PYTHONPATH=$PATHGRADE_PROBES/python
# shellcheck disable=SC2089 # Node reads the quotes.
NODE_OPTIONS="--require=\"$PATHGRADE_PROBES/node.cjs\""
# shellcheck disable=SC2090
export PATHGRADE_PROBES PATHGRADE_SHELL PATHGRADE_EVENTS PATH PYTHONPATH NODE_OPTIONS
unset PATHGRADE_REPORT
if [ -e "$PATHGRADE_PROBES/agent.jar" ]; then
    export JDK_JAVA_OPTIONS="$JDK_JAVA_OPTIONS -Djava.io.tmpdir=$TMPDIR -javaagent:$PATHGRADE_PROBES/agent.jar"
fi
# In a subshell, so that this shell's own descriptors stay as they are.
(exec sh -c "$1")
exit $?
