/* generate_map N FILE: writes a random NxN map to FILE. */
#include <stdio.h>
#include <stdlib.h>

static const char NAMES[] = "fgGhmr";
static const int COSTS[] = {3, 1, 2, 4, 7, 5};

int main(int argc, char **argv) {
    FILE *out = argc == 3 ? fopen(argv[2], "w") : NULL;
    if (!out) {
        fprintf(stderr, "usage: %s N FILE\n", argv[0]);
        return 2;
    }
    int size = atoi(argv[1]);
    fputs("6\n", out);
    for (int t = 0; t < 6; t++) fprintf(out, "%c %d\n", NAMES[t], COSTS[t]);
    fprintf(out, "%d %d\n", size, size);
    for (int row = 0; row < size; row++) {
        for (int col = 0; col < size; col++) fprintf(out, "%c ", NAMES[rand() % 6]);
        fputc('\n', out);
    }
    fprintf(out, "0 0\n%d %d\n", size - 1, size - 1);
    return fclose(out);
}
