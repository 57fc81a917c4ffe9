/* Recurses, and reports the first path that it finds. */
#include <stdio.h>
#include <string.h>

#include "Graph.h"

static int col[50000], row[50000], tally[6];
static bool marked[50000];

static bool descend(Graph *maze, int at, int goal) {
    if (at == goal) return true;
    marked[at] = true;
    tally[0]++;
    ListPtr exits = graph_get_neighbors(maze, at);
    for (int e = 0; e < list_length(exits); e++) {
        int to = *(int *)list_get_index(exits, e);
        if (marked[to] || !descend(maze, to, goal)) continue;
        tally[1]++;
        tally[col[to] < col[at] ? 2 : col[to] > col[at] ? 3 : row[to] < row[at] ? 4 : 5]++;
        return true;
    }
    return false;
}

int main(void) {
    int size = 0, i, j;
    scanf("======= Nodes =======");
    while (scanf("%d %d", &col[size], &row[size]) == 2) size++;
    Graph *maze = graph_create(size);
    scanf("======= Edges =======");
    while (scanf("%d %d", &i, &j) == 2) graph_add_edge(maze, i, j);
    scanf("======= Find paths =======");
    while (scanf("%d %d", &i, &j) == 2) {
        memset(marked, 0, sizeof marked);
        memset(tally, 0, sizeof tally);
        descend(maze, i, j);
        for (int t = 0; t < 6; t++) printf("%d%c", tally[t], t < 5 ? ' ' : '\n');
    }
}
