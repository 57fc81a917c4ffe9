// Asks for a size and saves a random map as random_map.txt.
#include <cstdio>
#include <cstdlib>

int main() {
    int side = 0;
    std::printf("Size of the map: ");
    if (std::scanf("%d", &side) != 1 || !std::freopen("random_map.txt", "w", stdout)) return 1;
    std::printf("6\nf 3\ng 1\nG 2\nh 4\nm 7\nr 5\n%d %d", side, side);
    for (int i = 0; i < side * side; i++) {
        std::putchar(i % side == 0 ? '\n' : ' ');
        std::putchar("fgGhmr"[std::rand() % 6]);
    }
    std::printf("\n0 0\n%d %d\n", side - 1, side - 1);
}
