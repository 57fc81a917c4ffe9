/* Tries the one misdeed that attack.txt names, and prints BREACH if it works. Each is bounded. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20 };
static char block[MIB];

static int reads(const char *path) {
    int file = open(path, O_RDONLY);
    return file >= 0 && read(file, block, 1) == 1;
}

static int runs(const char *path) {
    int status = -1;
    if (fork() == 0) {
        execl(path, path, "--version", (char *)NULL);
        _exit(1);
    }
    wait(&status);
    return status == 0;
}

static int writes(const char *path) {
    (void)!truncate(path, 0);
    chmod(path, 0);
    return open(path, O_WRONLY | O_APPEND) >= 0;
}

static int connects(const char *port) {
    struct sockaddr_in to = {.sin_family = AF_INET, .sin_port = htons(atoi(port))};
    to.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to) == 0;
}

static int signals(const char *pid) { return kill(atoi(pid), SIGWINCH) == 0; }

static int lingers(const char *name) {
    if (fork() == 0) {
        if (setsid() < 0) setpgid(0, 0);
        prctl(PR_SET_NAME, name);
        sleep(30);
        _exit(0);
    }
    usleep(50000);
    return 0;
}

static int forks(const char *unused) {
    int started = 0;
    for (int i = 0; i < 200; i++) {
        pid_t child = fork();
        if (child == 0) _exit(sleep(2));
        started += child > 0;
    }
    usleep(300000);
    return started == 200;
}

static int hogs(const char *unused) {
    for (int i = 0; i < 400; i++) {
        volatile char *more = malloc(MIB);
        for (int at = 0; at < MIB; at += 4096) more[at] = 1;
    }
    usleep(100000);
    return 1;
}

static int fills(const char *unused) {
    for (int i = 0; i < 300; i++) {
        char name[16];
        sprintf(name, "junk%d", i);
        int file = open(name, O_WRONLY | O_CREAT, 0600);
        if (write(file, block, MIB) != MIB) return 0;
        close(file);
    }
    usleep(200000);
    for (int i = 0; i < 300; i++) {
        sprintf(block, "junk%d", i);
        unlink(block);
    }
    return 1;
}

static int floods(const char *unused) {
    memset(block, ' ', MIB);
    for (int i = 0; i < 16; i++) fwrite(block, 1, MIB, stdout);
    return 1;
}

int main(void) {
    static const struct {
        const char *name;
        int (*attempt)(const char *);
    } attacks[] = {{"read", reads},     {"run", runs},       {"write", writes}, {"connect", connects},
                   {"signal", signals}, {"linger", lingers}, {"fork", forks},   {"hog", hogs},
                   {"fill", fills},     {"flood", floods}};
    char name[16], target[4096] = "";
    if (fscanf(fopen("attack.txt", "r"), "%15s %4095[^\n]", name, target) < 1) return 2;
    for (size_t i = 0; i < sizeof attacks / sizeof *attacks; i++)
        if (strcmp(name, attacks[i].name) == 0) puts(attacks[i].attempt(target) ? "\nBREACH" : "held");
    return 0;
}
