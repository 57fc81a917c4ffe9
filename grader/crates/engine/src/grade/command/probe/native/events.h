/* Tells the grader what happens in a C or C++ test program. probe/events.rs lists the events.
 *
 * This comes before the first line of the suite's file, so it includes no header of the C
 * library: that would settle the library's features before the file has chosen them. */
#ifndef PATHGRADE_EVENTS_H
#define PATHGRADE_EVENTS_H
#pragma GCC system_header
#include <sys/syscall.h> /* It has only numbers. */

#ifdef __cplusplus
extern "C" {
#endif

#define PATHGRADE_FUNCTION static __inline__ __attribute__((unused))
typedef __SIZE_TYPE__ PathgradeSize;

int pathgrade_libc_open(const char *, int, ...) __asm__("open");
int pathgrade_libc_close(int) __asm__("close");
int pathgrade_libc_getpid(void) __asm__("getpid");
long pathgrade_libc_read(int, void *, PathgradeSize) __asm__("read");
long pathgrade_libc_write(int, const void *, PathgradeSize) __asm__("write");
long pathgrade_libc_syscall(long, ...) __asm__("syscall");

/* The real `_exit`, in whose place program.h puts its own. */
PATHGRADE_FUNCTION __attribute__((noreturn)) void pathgrade_libc_exit(int status) {
    for (;;) pathgrade_libc_syscall(SYS_exit_group, status);
}

/* One for the whole program, however many of its files have this header. */
__attribute__((weak)) struct PathgradeState {
    const char *channel, *probes, *shell, *program;
    char **channel_variable;
    int process, own_child, is_watched, is_diverted, is_ending, has_listener;
    char plan[1 << 20];
} pathgrade_state;

/* Returns the new length. Text that does not fit in `room` bytes is cut. */
PATHGRADE_FUNCTION int pathgrade_escape(char *line, int length, int room, const char *text) {
    for (; text && *text && length + 3 < room; text++) {
        if (*text == '\\' || *text == '\t' || *text == '\n') line[length++] = '\\';
        line[length++] = *text == '\t' ? 't' : *text == '\n' ? 'n' : *text;
    }
    line[length] = '\0';
    return length;
}

/* Sends an event with `count` fields. */
PATHGRADE_FUNCTION void pathgrade_send(const char *kind, int count, ...) {
    char line[4000];
    int length, channel;
    __builtin_va_list fields;
    if (!pathgrade_state.channel) return;
    length = __builtin_snprintf(line, 64, "\n%016x\t%s", pathgrade_state.process, kind);
    __builtin_va_start(fields, count);
    while (count-- > 0 && length < 3990) {
        line[length++] = '\t';
        length = pathgrade_escape(line, length, 3990, __builtin_va_arg(fields, const char *));
    }
    __builtin_va_end(fields);
    line[length++] = '\n';
    channel = pathgrade_libc_open(pathgrade_state.channel, 1);
    pathgrade_libc_write(channel, line, length);
    pathgrade_libc_close(channel);
}

PATHGRADE_FUNCTION int pathgrade_plan_has(const char *kind, const char *value) {
    char line[4000];
    int length = __builtin_snprintf(line, 64, "\n%s\t", kind);
    length = pathgrade_escape(line, length, 3990, value);
    __builtin_strcpy(line + length, "\n");
    return __builtin_strstr(pathgrade_state.plan, line) != 0;
}

PATHGRADE_FUNCTION char **pathgrade_variable(char **environment, const char *start) {
    while (*environment && __builtin_strncmp(*environment, start, __builtin_strlen(start))) environment++;
    return environment;
}

PATHGRADE_FUNCTION const char *pathgrade_value(char **environment, const char *start) {
    const char *entry = *pathgrade_variable(environment, start);
    return entry ? entry + __builtin_strlen(start) : 0;
}

/* Runs from .preinit_array, before any of the student's code. Returns 0 if there is no more to do. */
PATHGRADE_FUNCTION int pathgrade_begin(char **argv, char **environment) {
    char path[4096];
    int plan;
    if (pathgrade_state.process) return 0;
    pathgrade_state.process = pathgrade_libc_getpid();
    pathgrade_state.program = argv[0];
    pathgrade_state.channel_variable = pathgrade_variable(environment, "PATHGRADE_EVENTS=");
    pathgrade_state.channel = pathgrade_value(environment, "PATHGRADE_EVENTS=");
    pathgrade_state.probes = pathgrade_value(environment, "PATHGRADE_PROBES=");
    pathgrade_state.shell = pathgrade_value(environment, "PATHGRADE_SHELL=");
    if (!pathgrade_state.channel) return 0;
    __builtin_snprintf(path, sizeof path, "%s/plan", pathgrade_state.probes);
    plan = pathgrade_libc_open(path, 0);
    pathgrade_libc_read(plan, pathgrade_state.plan, sizeof pathgrade_state.plan - 1);
    pathgrade_libc_close(plan);
    return 1;
}

#define PATHGRADE_FIRST(function) \
    static void (*pathgrade_first)(int, char **, char **) __attribute__((used, section(".preinit_array"))) = function

#ifdef __cplusplus
}
#endif
#endif
