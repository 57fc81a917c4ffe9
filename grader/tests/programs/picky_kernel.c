/* Usage: picky_kernel WHAT COMMAND...
   Runs a command as on a kernel that reports Landlock's version, but refuses WHAT:
   "scopes" (as RHEL 9.7 does), "rules" (every ruleset), or "ptrace".
   For "scopes" it holds the one seccomp listener that there can be, as some containers do. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Gives `action` to `call`, if its third argument is 0. */
static int filter(int call, unsigned action, unsigned flags) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

static void answer(int listener) {
    struct seccomp_notif call = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call)) return;
    uint64_t ruleset[3] = {0};
    struct iovec here = {ruleset, sizeof ruleset};
    struct iovec there = {(void *)(uintptr_t)call.data.args[0], sizeof ruleset};
    process_vm_readv(call.pid, &here, 1, &there, 1, 0);
    struct seccomp_notif_resp reply = {.id = call.id};
    if (ruleset[2]) reply.error = -EINVAL;
    else reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    if (strcmp(argv[1], "scopes") != 0) {
        int call = strcmp(argv[1], "ptrace") == 0 ? SYS_ptrace : SYS_landlock_create_ruleset;
        if (filter(call, SECCOMP_RET_ERRNO | EINVAL, 0) == 0) execvp(argv[2], argv + 2);
        return 2;
    }
    int listener =
        filter(SYS_landlock_create_ruleset, SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER);
    if (listener < 0) return 2;
    if (fork() == 0) _exit(execvp(argv[2], argv + 2));
    int status;
    while (waitpid(-1, &status, WNOHANG) == 0)
        if (poll(&(struct pollfd){listener, POLLIN, 0}, 1, 10) > 0) answer(listener);
    return WEXITSTATUS(status);
}
