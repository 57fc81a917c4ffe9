#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int add(int, int);

static void aborted(int signal) {
    static const char line[] = "harness: crashed: add called abort\n";
    _exit(write(STDOUT_FILENO, line, sizeof line - 1) < 0);
}

int main(void) {
    int a, b;
    if (scanf("%d %d", &a, &b) != 2) return 2;
    signal(SIGABRT, aborted);
    int sum = add(a, b);
    if (sum != add(b, a)) puts("harness: wrong: add(a, b) differs from add(b, a)");
    else if (sum == 0) puts("harness: if wrong: add returned 0");
    printf("%d\n", sum);
}
