/* Watches a test program that uses no framework: what the suite's own files print, and who ends it.
 * In those files, probe/native.rs has put `pathgrade_` before each call that prints or exits. */
#ifndef PATHGRADE_PROGRAM_H
#define PATHGRADE_PROGRAM_H
#pragma GCC system_header
#include "events.h"

#ifdef __cplusplus
extern "C" {
#endif

extern void *pathgrade_libc_stdout __asm__("stdout");
int pathgrade_libc_dup2(int, int) __asm__("dup2");
int pathgrade_libc_fork(void) __asm__("fork");
int pathgrade_libc_fileno(void *) __asm__("fileno");
int pathgrade_libc_fflush(void *) __asm__("fflush");
int pathgrade_libc_setvbuf(void *, char *, int, PathgradeSize) __asm__("setvbuf");
int pathgrade_libc_on_exit(void (*)(int, void *), void *) __asm__("on_exit");
int pathgrade_libc_vasprintf(char **, const char *, __builtin_va_list) __asm__("vasprintf");
long pathgrade_libc_readlink(const char *, char *, PathgradeSize) __asm__("readlink");
PathgradeSize pathgrade_libc_fwrite(const void *, PathgradeSize, PathgradeSize, void *) __asm__("fwrite");
void pathgrade_libc_orderly_exit(int) __asm__("exit") __attribute__((noreturn));

PATHGRADE_FUNCTION void pathgrade_target(char *target, const char *folder, int descriptor) {
    char path[256];
    __builtin_snprintf(path, sizeof path, "%s/%d", folder, descriptor);
    pathgrade_libc_readlink(path, target, 63);
}

/* Whether what is printed there goes to no step of the command. */
PATHGRADE_FUNCTION int pathgrade_is_unread(int descriptor) {
    char own[64] = "", out[64] = "", err[64] = "";
    pathgrade_target(own, "/proc/self/fd", descriptor);
    pathgrade_target(out, pathgrade_state.shell, 1);
    pathgrade_target(err, pathgrade_state.shell, 2);
    return !__builtin_strcmp(own, "/dev/null") || !__builtin_strcmp(own, out) || !__builtin_strcmp(own, err);
}

/* Runs after the student's own exit handlers. */
PATHGRADE_FUNCTION void pathgrade_end(int status, void *unused) {
    int process = pathgrade_libc_getpid();
    (void)unused;
    if (!pathgrade_state.is_watched) return;
    if (process != pathgrade_state.process && process != pathgrade_state.own_child) return;
    if (status == 0 && !pathgrade_state.is_ending && !pathgrade_plan_has("word", "$?")) {
        /* The student's code has ended the run as if it had succeeded. */
        pathgrade_libc_fflush(0);
        pathgrade_libc_exit(70);
    }
    if (process == pathgrade_state.process) pathgrade_send("end", 0);
}

/* These skip the exit handlers, so the student's code gets ours in place of the library's. */
void pathgrade_students_exit(int) __asm__("_exit");
void pathgrade_students_Exit(int) __asm__("_Exit");
__attribute__((weak)) void pathgrade_students_exit(int status) {
    /* From an exit handler, it would replace the status that the suite has chosen. */
    pathgrade_state.is_ending = 0;
    if (status == 0) pathgrade_end(status, 0);
    pathgrade_libc_exit(status);
}
__attribute__((weak)) void pathgrade_students_Exit(int status) { pathgrade_students_exit(status); }

/* A child that the suite makes for one test is watched too. One of the student's is not. */
PATHGRADE_FUNCTION int pathgrade_fork(void) {
    int child = pathgrade_libc_fork();
    if (child == 0 && !pathgrade_plan_has("word", "children exit")) pathgrade_state.own_child = pathgrade_libc_getpid();
    return child;
}

PATHGRADE_FUNCTION void pathgrade_watch(int argc, char **argv, char **environment) {
    char program[1000] = "";
    int word;
    if (!pathgrade_begin(argv, environment) || !pathgrade_is_unread(1)) return;
    for (word = 0; word < argc; word++) {
        PathgradeSize length = __builtin_strlen(program);
        __builtin_snprintf(program + length, sizeof program - length, "%s ", argv[word]);
    }
    if (pathgrade_plan_has("leave out", program)) pathgrade_libc_exit(pathgrade_plan_has("word", "only said") ? 0 : 70);
    pathgrade_state.is_watched = 1;
    pathgrade_send("watched", 1, program);
    pathgrade_libc_on_exit(pathgrade_end, 0);
    /* By lines, so that a crash loses none. */
    pathgrade_libc_setvbuf(pathgrade_libc_stdout, 0, 1, 0);
    if (pathgrade_plan_has("word", "routed")) {
        char path[256];
        int stderr_copy;
        __builtin_snprintf(path, sizeof path, "%s/2", pathgrade_state.shell);
        stderr_copy = pathgrade_libc_open(path, 1);
        pathgrade_libc_dup2(stderr_copy, 1);
        pathgrade_libc_close(stderr_copy);
        pathgrade_state.is_diverted = 1;
        pathgrade_send("diverted", 0);
    }
}

PATHGRADE_FUNCTION void pathgrade_returns(int *unused) {
    (void)unused;
    pathgrade_state.is_ending = 1;
}

/* Stands first in the suite's `main`. */
#define PATHGRADE_MAIN                \
    PATHGRADE_FIRST(pathgrade_watch); \
    int pathgrade_main __attribute__((unused, cleanup(pathgrade_returns))) = 0;

PATHGRADE_FUNCTION __attribute__((noreturn)) void pathgrade_exit(int status) {
    pathgrade_state.is_ending = 1;
    pathgrade_libc_orderly_exit(status);
}

PATHGRADE_FUNCTION __attribute__((noreturn)) void pathgrade__exit(int status) {
    pathgrade_state.is_ending = 1;
    pathgrade_end(status, 0);
    pathgrade_libc_exit(status);
}
#define pathgrade__Exit pathgrade__exit

/* Sends the grader a copy of what the suite prints. */
PATHGRADE_FUNCTION void pathgrade_say(int descriptor, const char *text, PathgradeSize length) {
    char piece[901];
    if (!pathgrade_state.is_diverted) return;
    if (descriptor != 1 && descriptor != 2) {
        /* It may be a copy of stdout. */
        char own[64] = "", err[64] = "";
        pathgrade_target(own, "/proc/self/fd", descriptor);
        pathgrade_target(err, pathgrade_state.shell, 2);
        if (__builtin_strcmp(own, err)) return;
    }
    while (length > 0) {
        PathgradeSize size = length < 900 ? length : 900;
        __builtin_memcpy(piece, text, size);
        piece[size] = '\0';
        pathgrade_send("said", 1, piece);
        text += size;
        length -= size;
    }
}

PATHGRADE_FUNCTION long pathgrade_write(int descriptor, const void *text, PathgradeSize length) {
    pathgrade_say(descriptor, (const char *)text, length);
    return pathgrade_libc_write(descriptor, text, length);
}

PATHGRADE_FUNCTION PathgradeSize pathgrade_fwrite(const void *text, PathgradeSize size, PathgradeSize count, void *file) {
    pathgrade_say(pathgrade_libc_fileno(file), (const char *)text, size * count);
    return pathgrade_libc_fwrite(text, size, count, file);
}

PATHGRADE_FUNCTION int pathgrade_vfprintf(void *file, const char *format, __builtin_va_list values) {
    char *text = 0;
    int length = pathgrade_libc_vasprintf(&text, format, values);
    if (length < 0) return length;
    pathgrade_fwrite(text, 1, length, file);
    __builtin_free(text);
    return length;
}

PATHGRADE_FUNCTION int pathgrade_fprintf(void *file, const char *format, ...) {
    int length;
    __builtin_va_list values;
    __builtin_va_start(values, format);
    length = pathgrade_vfprintf(file, format, values);
    __builtin_va_end(values);
    return length;
}

PATHGRADE_FUNCTION int pathgrade_fputc(int letter, void *file) {
    pathgrade_fprintf(file, "%c", letter);
    return (unsigned char)letter;
}

#define pathgrade_printf(...) pathgrade_fprintf(pathgrade_libc_stdout, __VA_ARGS__)
#define pathgrade_vprintf(...) pathgrade_vfprintf(pathgrade_libc_stdout, __VA_ARGS__)
#define pathgrade_puts(...) pathgrade_printf("%s\n", __VA_ARGS__)
#define pathgrade_fputs(text, file) pathgrade_fprintf(file, "%s", text)
#define pathgrade_putchar(...) pathgrade_fputc(__VA_ARGS__, pathgrade_libc_stdout)
#define pathgrade_putc pathgrade_fputc

#ifdef __cplusplus
}

#include <ostream>

/* Stands for `cout` or `cerr` before a `<<`. The real stream does the work, and keeps its format.
 * Only the insertion itself is copied, and not what the student prints while an operand is made. */
class PathgradeStream {
    struct Copier : std::streambuf {
        std::ostream &stream;
        std::streambuf *real;
        explicit Copier(std::ostream &to) : stream(to), real(to.rdbuf(this)) {}
        ~Copier() { stream.rdbuf(real); }
        std::streamsize xsputn(const char *text, std::streamsize length) {
            pathgrade_say(1, text, length);
            return real ? real->sputn(text, length) : length;
        }
        int overflow(int letter) {
            char text = (char)letter;
            return letter < 0 || xsputn(&text, 1) == 1 ? 0 : -1;
        }
        int sync() { return real ? real->pubsync() : 0; }
    };
    std::ostream &stream;

  public:
    explicit PathgradeStream(std::ostream &to) : stream(to) {}
    operator std::ostream &() const { return stream; }
    const PathgradeStream &operator<<(std::ostream &(*manipulator)(std::ostream &)) const {
        Copier copier(stream);
        stream << manipulator;
        return *this;
    }
#if __cplusplus >= 201103L
    template <class Value> const PathgradeStream &operator<<(Value &&value) const {
#else
    template <class Value> const PathgradeStream &operator<<(const Value &value) const {
#endif
        Copier copier(stream);
        stream << value;
        return *this;
    }
};
#endif
#endif
