/* generate_map N: prints a random NxN map. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 2 || atoi(argv[1]) < 1) {
        fputs("usage: generate_map N\n", stderr);
        return 1;
    }
    int n = atoi(argv[1]);
    printf("6\nf 3\ng 1\nG 2\nh 4\nm 7\nr 5\n%d %d\n", n, n);
    for (int cell = 1; cell <= n * n; cell++)
        printf("%c%c", "fgGhmr"[rand() % 6], cell % n ? ' ' : '\n');
    printf("0 0\n%d %d\n", n - 1, n - 1);
    return 0;
}
