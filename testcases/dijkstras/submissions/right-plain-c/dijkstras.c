/* Path finding in plain C, with a binary heap that may hold a cell more than once. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNREACHED LLONG_MAX
#define MOVES 4

typedef long long Total;
typedef struct { char name[64]; long long cost; } Tile;
typedef struct { long long cost; Total total; int from; int settled; } Cell;
typedef struct { Total key; int cell; } Entry;

static const int ROW_STEP[] = {1, 0, -1, 0};
static const int COL_STEP[] = {0, 1, 0, -1};

static int rows, cols, queued;
static Cell *grid;
static Entry *heap;

static void push(Total key, int cell) {
    int hole = queued++;
    for (; hole > 0 && heap[(hole - 1) / 2].key > key; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = (Entry){key, cell};
}

static int pop(void) {
    int cheapest = heap[0].cell, hole = 0;
    Entry last = heap[--queued];
    for (int child = 1; child < queued; hole = child, child = 2 * hole + 1) {
        if (child + 1 < queued && heap[child + 1].key < heap[child].key) child++;
        if (last.key <= heap[child].key) break;
        heap[hole] = heap[child];
    }
    heap[hole] = last;
    return cheapest;
}

static int read_int(void) {
    int value;
    if (scanf("%d", &value) != 1) exit(1);
    return value;
}

static void read_map(void) {
    int kinds = read_int();
    Tile *tiles = calloc(kinds, sizeof *tiles);
    for (int t = 0; t < kinds; t++)
        if (scanf("%63s %lld", tiles[t].name, &tiles[t].cost) != 2) exit(1);
    rows = read_int();
    cols = read_int();
    grid = malloc(rows * cols * sizeof *grid);
    for (int i = 0; i < rows * cols; i++) {
        char name[64];
        if (scanf("%63s", name) != 1) exit(1);
        int t = 0;
        while (t < kinds - 1 && strcmp(tiles[t].name, name) != 0) t++;
        grid[i] = (Cell){tiles[t].cost, UNREACHED, -1, 0};
    }
    free(tiles);
}

static int read_cell(void) {
    int row = read_int();
    int col = read_int();
    return row * cols + col;
}

static void search(int start, int end) {
    grid[start].total = 0;
    push(0, start);
    while (queued > 0) {
        int here = pop();
        if (here == end) return;
        if (grid[here].settled) continue;
        grid[here].settled = 1;
        for (int move = 0; move < MOVES; move++) {
            int r = here / cols + ROW_STEP[move], c = here % cols + COL_STEP[move];
            if (r < 0 || c < 0 || r >= rows || c >= cols) continue;
            int next = r * cols + c;
            Total total = grid[here].total + grid[here].cost;
            if (grid[next].settled || total >= grid[next].total) continue;
            grid[next].total = total;
            grid[next].from = here;
            push(total, next);
        }
    }
}

static void print_answer(int end) {
    int *path = malloc(rows * cols * sizeof *path), length = 0;
    for (int at = end; at != -1; at = grid[at].from) path[length++] = at;
    printf("%lld\n", (long long)grid[end].total);
    for (int i = length - 1; i >= 0; i--) printf("%d %d\n", path[i] / cols, path[i] % cols);
    free(path);
}

int main(void) {
    read_map();
    int start = read_cell();
    int end = read_cell();
    heap = malloc(MOVES * rows * cols * sizeof *heap);
    search(start, end);
    print_answer(end);
    free(heap);
    free(grid);
    return 0;
}
