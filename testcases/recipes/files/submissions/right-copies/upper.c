#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    FILE *in = argc > 2 ? fopen(argv[1], "r") : NULL;
    FILE *out = in ? fopen(argv[2], "w") : NULL;
    if (!out) return 1;
    int left = argc > 3 ? atoi(argv[3]) : INT_MAX;
    for (int c = fgetc(in); c != EOF && left > 0; c = fgetc(in), left--) fputc(toupper(c), out);
    fclose(in);
    return fclose(out) != 0;
}
