#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: shift KEY\n", stderr);
        return 1;
    }
    int key = atoi(argv[1]);
    for (int c = getchar(); c != EOF; c = getchar()) {
        putchar(c >= 'a' && c <= 'z' ? 'a' + (c - 'a' + key) % 26 : c);
    }
    return 0;
}
