/* A whole program: Dijkstra's algorithm, which is A* with an estimate of 0. */
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    long long total;
    int cell;
} Entry;

static const int DY[6] = {0, -1, -1, 0, 1, 1};
static const int DX[2][6] = {{-1, -1, 0, 1, 0, -1}, {-1, 0, 1, 1, 1, 0}};
static Entry *heap;
static int size, rows, cols, *from;

static void push(Entry entry) {
    int at = size++;
    for (; at > 0 && heap[(at - 1) / 2].total > entry.total; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static Entry pop(void) {
    Entry top = heap[0], last = heap[--size];
    int at = 0;
    for (int child = 1; child < size; at = child, child = 2 * at + 1) {
        if (child + 1 < size && heap[child + 1].total < heap[child].total) child++;
        if (heap[child].total >= last.total) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return top;
}

static void print_path(int cell) {
    if (from[cell] != cell) print_path(from[cell]);
    printf("%d %d\n", cell / cols, cell % cols);
}

static int next(void) {
    int number;
    if (scanf("%d", &number) != 1) exit(2);
    return number;
}

int main(void) {
    int costs[4];
    rows = next();
    cols = next();
    for (int kind = 0; kind < 4; kind++) costs[kind] = next();
    int *cost = malloc(sizeof *cost * rows * cols);
    from = malloc(sizeof *from * rows * cols);
    heap = malloc(sizeof *heap * rows * cols);
    for (int cell = 0; cell < rows * cols; cell++) {
        cost[cell] = costs[next()];
        from[cell] = -1;
    }
    int start = next() * cols;
    start += next();
    int target = next() * cols;
    target += next();

    /* Every way into a cell costs the same, so the first one found is the best. */
    from[start] = start;
    push((Entry){0, start});
    while (size > 0) {
        Entry here = pop();
        if (here.cell == target) {
            printf("%lld\n", here.total);
            print_path(target);
            return 0;
        }
        for (int k = 0; k < 6; k++) {
            int y = here.cell / cols + DY[k], x = here.cell % cols + DX[here.cell / cols % 2][k];
            int cell = y * cols + x;
            if (y < 0 || x < 0 || y >= rows || x >= cols || from[cell] >= 0 || cost[cell] < 0) continue;
            from[cell] = here.cell;
            push((Entry){here.total + cost[cell], cell});
        }
    }
    puts("no path");
    return 0;
}
