/* A whole program that prints the text form. Of equally good cells it takes the lowest number. */
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 32 * 32 };
static enum { UNSEEN, OPEN, EXPANDED, WATER } state[CELLS];
static int rows, cols, start, goal, g[CELLS], parent[CELLS], order[CELLS], expansions;

static int f(int cell) { return g[cell] + abs(cell / cols - goal / cols) + abs(cell % cols - goal % cols); }

static void visit(int cell, int from) {
    if (state[cell] != UNSEEN && !(state[cell] == OPEN && g[from] + 1 < g[cell])) return;
    state[cell] = OPEN;
    g[cell] = g[from] + 1;
    parent[cell] = from;
}

static int search(void) {
    state[start] = OPEN;
    for (;;) {
        int best = -1;
        for (int cell = 0; cell < rows * cols; cell++)
            if (state[cell] == OPEN && (best < 0 || f(cell) < f(best))) best = cell;
        if (best < 0) return 0;
        if (best == goal) return 1;
        state[best] = EXPANDED;
        order[expansions++] = best;
        if (best % cols > 0) visit(best - 1, best);
        if (best % cols < cols - 1) visit(best + 1, best);
        if (best >= cols) visit(best - cols, best);
        if (best + cols < rows * cols) visit(best + cols, best);
    }
}

static void print_path(int cell) {
    if (cell != start) print_path(parent[cell]);
    printf(" %d", cell);
}

int main(void) {
    if (scanf("%d %d %d %d", &rows, &cols, &start, &goal) != 4) return 2;
    for (int cell; scanf("%d", &cell) == 1;) state[cell] = WATER;
    if (search()) {
        printf("distance: %d\npath:", g[goal]);
        print_path(goal);
    } else {
        printf("distance: none\npath: none");
    }
    printf("\nexpanded:");
    for (int i = 0; i < expansions; i++) printf(" %d", order[i]);
    printf("\n");
    return 0;
}
