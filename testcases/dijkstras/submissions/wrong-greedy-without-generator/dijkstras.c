/* Walks towards the target, always onto the cheaper of the two tiles that lead there. */
#include <stdio.h>

static unsigned char land[1 << 20];
static long fee[256];
static int trail[1 << 12][2];

int main(void) {
    int types = 0, h = 0, w = 0, y, x, goal_y, goal_x, steps = 0;
    scanf("%d", &types);
    while (types-- > 0 && scanf(" %c", land) == 1) scanf("%ld", fee + land[0]);
    scanf("%d %d", &h, &w);
    for (int i = 0; i < h * w; i++) scanf(" %c", land + i);
    if (scanf("%d %d %d %d", &y, &x, &goal_y, &goal_x) != 4) return 1;

    long paid = 0;
    for (;; steps++) {
        trail[steps][0] = y;
        trail[steps][1] = x;
        int dy = (goal_y > y) - (goal_y < y), dx = (goal_x > x) - (goal_x < x);
        if (!dy && !dx) break;
        paid += fee[land[y * w + x]];
        if (!dx || (dy && fee[land[(y + dy) * w + x]] < fee[land[y * w + x + dx]])) y += dy;
        else x += dx;
    }
    printf("%ld\n", paid);
    for (int i = 0; i <= steps; i++) printf("%d %d\n", trail[i][0], trail[i][1]);
    return 0;
}
