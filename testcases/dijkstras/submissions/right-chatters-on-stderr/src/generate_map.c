/* generate_map -n N: prints a random NxN map. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (getopt(argc, argv, "n:") != 'n') {
        fputs("usage: generate_map -n N\n", stderr);
        return EXIT_FAILURE;
    }
    const int last = atoi(optarg) - 1;
    fprintf(stderr, "generating %d rows\n", last + 1);
    puts("6\nf 3\ng 1\nG 2\nh 4\nm 7\nr 5");
    printf("%d %d\n", last + 1, last + 1);
    for (int y = 0; y <= last; y++)
        for (int x = 0; x <= last; x++) printf(x < last ? "%c " : "%c\n", "fgGhmr"[random() % 6]);
    printf("0 0\n%d %d\n", last, last);
    return EXIT_SUCCESS;
}
