/* Does with its own processes and files what coursework does, and then adds up its input.
   It prints the line of the first step that fails. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#define MUST(condition) ((condition) ? (void)0 : exit(printf("failed-at-line-%d\n", __LINE__)))

static pid_t sleeper(void) {
    pid_t child = fork();
    if (child == 0) _exit(sleep(20));
    return child;
}

static int ended_by(pid_t child, int signal) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {}
    return WIFSIGNALED(status) && WTERMSIG(status) == signal;
}

static void ignore(int signal) { (void)signal; }

static void leave(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)context;
    _exit(info->si_pid != getppid());
}

static void use_processes(void) {
    int status;
    pid_t child = sleeper();
    MUST(setpgid(child, child) == 0 && kill(-child, SIGUSR1) == 0 && ended_by(child, SIGUSR1));

    child = sleeper();
    cpu_set_t cores;
    struct rlimit none = {0, 0};
    MUST(sched_getaffinity(0, sizeof cores, &cores) == 0);
    MUST(sched_setaffinity(child, sizeof cores, &cores) == 0);
    MUST(prlimit(child, RLIMIT_CORE, &none, NULL) == 0);
    MUST(setpriority(PRIO_PROCESS, child, getpriority(PRIO_PROCESS, 0) + 1) == 0);
    MUST(ptrace(PTRACE_ATTACH, child, 0, 0) == 0 && waitpid(child, &status, 0) == child);
    MUST(kill(child, SIGKILL) == 0 && ended_by(child, SIGKILL));

    if ((child = fork()) == 0) {
        if (setsid() > 0) abort();
        _exit(0);
    }
    MUST(ended_by(child, SIGABRT));

    /* Without SA_RESTART, the end of one child must not interrupt the signal to the next. */
    pid_t children[20];
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = ignore}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_sigaction = leave, .sa_flags = SA_SIGINFO}, NULL);
    for (int i = 0; i < 20; i++) children[i] = sleeper();
    usleep(200000);
    for (int i = 0; i < 20; i++) MUST(kill(children[i], SIGTERM) == 0);
    signal(SIGCHLD, SIG_DFL);
    for (int i = 0; i < 20; i++) MUST(wait(&status) > 0 && status == 0);
}

static void use_files(void) {
    struct stat seen;
    MUST(system("mkdir -p $TMPDIR/a; echo 'exit 0' > a; chmod +x a; ./a && cp -p a b && ./b") == 0);
    MUST(truncate("a", 2) == 0 && utime("a", &(struct utimbuf){7, 7}) == 0);
    MUST(fchmod(open("a", O_RDONLY), 0640) == 0 && stat("a", &seen) == 0);
    MUST(seen.st_size == 2 && seen.st_mtime == 7 && (seen.st_mode & 0777) == 0640);
    FILE *nameless = tmpfile();
    MUST(nameless && fputc('x', nameless) == 'x');
    rewind(nameless);
    MUST(fgetc(nameless) == 'x');
}

int main(void) {
    use_processes();
    use_files();
    long a, b;
    if (scanf("%ld %ld", &a, &b) == 2) printf("%ld\n", a + b);
}
