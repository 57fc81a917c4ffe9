/* Counts every push, the start's included, and stops as soon as it pushes the target.
 * Among equals it prefers the newest node, so A* dives towards the target. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "Graph.h"

enum { MAX_NODES = 100000 };
enum { LEFT, RIGHT, UP, DOWN };

typedef struct {
    int length, steps[4];
} Route;

static int xs[MAX_NODES], ys[MAX_NODES];
static Route routes[MAX_NODES];
static int frontier[4 * MAX_NODES], waiting;

static int direction(int from, int to) {
    if (xs[from] != xs[to]) return xs[to] < xs[from] ? LEFT : RIGHT;
    return ys[to] < ys[from] ? UP : DOWN;
}

static int rank(int v, int goal, bool informed) {
    return routes[v].length + (informed ? abs(xs[v] - xs[goal]) + abs(ys[v] - ys[goal]) : 0);
}

static int take_best(int goal, bool informed) {
    int best = 0;
    for (int i = 1; i < waiting; i++)
        if (rank(frontier[i], goal, informed) <= rank(frontier[best], goal, informed)) best = i;
    int v = frontier[best];
    memmove(frontier + best, frontier + best + 1, (--waiting - best) * sizeof(int));
    return v;
}

static int pushes_to_reach(Graph *maze, int source, int goal, bool informed) {
    for (int v = 0; v < graph_num_vertices(maze); v++) routes[v].length = MAX_NODES;
    routes[source] = (Route){0};
    frontier[0] = source;
    waiting = 1;
    int pushes = 1;
    while (routes[goal].length == MAX_NODES && waiting > 0) {
        int u = take_best(goal, informed);
        ListPtr rest = graph_get_neighbors(maze, u);
        for (int *v; (v = list_del_index(rest, 0));) {
            if (routes[*v].length <= routes[u].length + 1) continue;
            routes[*v] = routes[u];
            routes[*v].length++;
            routes[*v].steps[direction(u, *v)]++;
            frontier[waiting++] = *v;
            pushes++;
        }
        list_destroy(rest, false);
    }
    return pushes;
}

static void skip_heading(void) {
    if (scanf(" =%*[^\n]") == EOF) exit(2);
}

int main(int argc, char *argv[]) {
    bool informed = argc > 1 && argv[1][0] == 'a';
    int n = 0, u, v;
    skip_heading();
    while (n < MAX_NODES && scanf("%d%d", xs + n, ys + n) == 2) n++;
    Graph *maze = graph_create(n);
    skip_heading();
    while (scanf("%d%d", &u, &v) == 2) graph_add_edge(maze, u, v);
    skip_heading();
    while (scanf("%d%d", &u, &v) == 2) {
        printf("%d", pushes_to_reach(maze, u, v, informed));
        printf(" %d", routes[v].length);
        for (int way = LEFT; way <= DOWN; way++) printf(" %d", routes[v].steps[way]);
        putchar('\n');
    }
    graph_destroy(maze);
}
