/* Unit tests for C or C++ functions that a student wrote, for gcc or clang on Linux. A whole harness:
 *
 *     #include "unit.h"
 *
 *     UNIT_STUDENT int gcd(int, int);
 *
 *     static void coprime(void) {
 *         UNIT_CALL(gcd, "%d, %d", 8, 9);
 *         unit_expect_int(gcd(8, 9), 1, "8 and 9 share no factor");
 *     }
 *
 *     UNIT_MAIN({"coprime", coprime})
 *
 * The grader runs `harness TEST_NAME` once for each test, with a random token as the one
 * line of stdin. The harness writes its report to the path in PATHGRADE_REPORT:
 *
 *     call gcd(8, 9)      before each call, so that a crash or a hang can be blamed on it
 *     pass TOKEN
 *     fail gcd(8, 9) returned 0; expected 1, as 8 and 9 share no factor
 *
 * The token is taken before any of the student's code runs, so neither printing nor exit(0)
 * can pass a test. What the student prints goes to stderr. The two do share a process: code
 * that searches memory for the token can find it.
 *
 * Everything here is static, to keep clear of the student's names. Make your tests static too.
 */
#ifndef UNIT_H
#define UNIT_H

#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Declares a student's function. If it is missing, only the tests that call it fail.
 * A weak reference would not do: it stops being null once the student's code refers to it too. */
#define UNIT_STUDENT __attribute__((weak, alias("unit_missing")))
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wattribute-alias"
#pragma GCC diagnostic ignored "-Wmissing-attributes"
#endif

/* Announces the call that comes next. Its arguments are given as for printf. */
#define UNIT_CALL(function, ...) unit_call(#function, (UnitFunction)function, __VA_ARGS__)

/* Defines main from a list of {"name", function}. */
#define UNIT_MAIN(...)                                                \
    int main(int argc, char **argv) {                                 \
        static const UnitTest tests[] = {__VA_ARGS__, {NULL, NULL}};  \
        return unit_run(tests, argc == 2 ? argv[1] : "");             \
    }

#define UNIT_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Fills an array from the `format, ...` of the function that it is in. */
#define UNIT_FORMAT(array, format)                         \
    do {                                                   \
        va_list arguments;                                 \
        va_start(arguments, format);                       \
        vsnprintf(array, sizeof array, format, arguments); \
        va_end(arguments);                                 \
    } while (0)

enum { UNIT_TEXT = 256 };

typedef void (*UnitFunction)(void);

typedef struct {
    const char *name;
    UnitFunction run;
} UnitTest;

static char unit_token[UNIT_TEXT];
static char unit_last_call[2 * UNIT_TEXT];
static int unit_channel;

/* getenv does not work this early, so the environment comes from the arguments. */
static int unit_open_channel(char **environment) {
    static const char name[] = "PATHGRADE_REPORT=";
    for (char **entry = environment; *entry; entry++) {
        if (strncmp(*entry, name, sizeof name - 1) == 0) return open(*entry + sizeof name - 1, O_WRONLY);
    }
    /* Someone is running the test by hand. */
    return STDERR_FILENO;
}

static void unit_start(int argc, char **argv, char **environment) {
    size_t length = 0;
    char c;
    (void)argc;
    (void)argv;
    while (length + 1 < sizeof unit_token && read(STDIN_FILENO, &c, 1) == 1 && c != '\n') {
        unit_token[length++] = c;
    }
    unit_channel = unit_open_channel(environment);
    if (unit_channel < 0 || write(unit_channel, "start\n", 6) != 6) _exit(2);
    if (dup2(STDERR_FILENO, STDOUT_FILENO) < 0) _exit(2);
    close(STDIN_FILENO);
}

/* .preinit_array runs before every constructor, whatever its priority. */
__attribute__((used, section(".preinit_array"))) static void (*unit_first)(int, char **, char **) = unit_start;

/* One unbuffered line, which survives a crash in the next call. */
UNIT_PRINTF(1, 2) static inline void unit_report(const char *format, ...) {
    char text[5 * UNIT_TEXT], line[7 * UNIT_TEXT];
    UNIT_FORMAT(text, format);
    int length = snprintf(line, sizeof line, "%s\n", text);
    if (write(unit_channel, line, length) != length) _exit(2);
}

/* Skips the student's exit handlers, which could crash or hang after the verdict. */
__attribute__((noreturn)) static inline void unit_exit(int status) {
    fflush(stdout);
    _exit(status);
}

/* Ends the test. The message follows the last call: "returned NULL; expected a list". */
UNIT_PRINTF(1, 2) __attribute__((noreturn)) static inline void unit_fail(const char *format, ...) {
    char message[2 * UNIT_TEXT];
    UNIT_FORMAT(message, format);
    unit_report("fail %s %s", unit_last_call, message);
    unit_exit(1);
}

/* Stands in for each missing function. Only a call from the student's own code gets here. */
static void unit_missing(void) __asm__("unit_missing"); /* C++ would mangle the name. */
__attribute__((used)) static void unit_missing(void) { unit_fail("calls a function that is not defined"); }

UNIT_PRINTF(3, 4)
static inline void unit_call(const char *name, UnitFunction function, const char *format, ...) {
    char shown[UNIT_TEXT];
    UNIT_FORMAT(shown, format);
    snprintf(unit_last_call, sizeof unit_last_call, "%s(%s)", name, shown);
    if (function == unit_missing) unit_fail("cannot be called, as %s is not defined", name);
    unit_report("call %s", unit_last_call);
}

/* These check what the last call returned. `why` completes "expected 1, as ...". */
static inline void unit_expect_int(long long actual, long long expected, const char *why) {
    if (actual != expected) unit_fail("returned %lld; expected %lld, as %s", actual, expected, why);
}

static inline void unit_expect_string(const char *actual, const char *expected, const char *why) {
    if (!actual) unit_fail("returned NULL; expected \"%s\", as %s", expected, why);
    if (strcmp(actual, expected) != 0) unit_fail("returned \"%s\"; expected \"%s\", as %s", actual, expected, why);
}

static inline void unit_expect_bool(bool actual, bool expected, const char *why) {
    static const char *const words[] = {"false", "true"};
    if (actual != expected) {
        unit_fail("returned %s; expected %s, as %s", words[actual], words[expected], why);
    }
}

/* An unknown name is the suite's fault, so it gets no verdict. */
static inline int unit_run(const UnitTest *tests, const char *name) {
    for (const UnitTest *test = tests; test->name; test++) {
        if (strcmp(test->name, name) != 0) continue;
        test->run();
        unit_report("pass %s", unit_token);
        unit_exit(0);
    }
    unit_report("no-such-test %s", unit_token);
    fprintf(stderr, "no test is named \"%s\"; the tests are:\n", name);
    for (const UnitTest *test = tests; test->name; test++) fprintf(stderr, "  %s\n", test->name);
    return 2;
}

#endif
