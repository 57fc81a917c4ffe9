// generate_map N: saves a random map as mapN.txt.
#include <cstdio>
#include <cstdlib>

int main(int argc, char *argv[]) {
    const long n = argc > 1 ? std::atol(argv[1]) : 10;
    char path[40];
    std::snprintf(path, sizeof path, "map%ld.txt", n);
    std::FILE *file = std::fopen(path, "w");
    if (!file) return 1;
    std::fprintf(file, "6\nf 3\ng 1\nG 2\nh 4\nm 7\nr 5\n%ld %ld\n", n, n);
    for (long left = n * n; left--;)
        std::fprintf(file, "%c%s", "fgGhmr"[std::rand() % 6], left % n ? " " : "\n");
    std::fprintf(file, "0 0\n%ld %ld\n", n - 1, n - 1);
    std::fclose(file);
    std::printf("Saved %s\n", path);
}
