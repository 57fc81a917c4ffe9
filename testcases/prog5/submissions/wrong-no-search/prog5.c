/* Answers as if the maze had no walls. */
#include <stdio.h>
#include <stdlib.h>

static int positive(int n) { return n > 0 ? n : 0; }

int main(void) {
    static int spot[50000][2];
    char buffer[80];
    int headings = 0, spots = 0, s, t;
    while (fgets(buffer, 80, stdin)) {
        headings += buffer[0] == '=';
        if (sscanf(buffer, "%d %d", &s, &t) != 2) continue;
        if (headings == 1) spot[spots][0] = s, spot[spots++][1] = t;
        if (headings < 3) continue;
        int across = spot[t][0] - spot[s][0], along = spot[t][1] - spot[s][1];
        int far = abs(across) + abs(along);
        printf("%d %d %d %d ", far, far, positive(-across), positive(across));
        printf("%d %d\n", positive(-along), positive(along));
    }
}
