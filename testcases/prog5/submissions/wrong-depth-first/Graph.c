/* Half finished: it has only what the search needs, and checks nothing. */
#include <stdlib.h>

#include "Graph.h"

struct Graph {
    int *names;
    ListPtr adjacent[];
};

Graph *graph_create(int n) {
    Graph *made = malloc(sizeof(Graph) + n * sizeof(ListPtr));
    made->names = malloc(n * sizeof(int));
    for (int i = 0; i < n; i++) {
        made->names[i] = i;
        made->adjacent[i] = list_create(NULL, NULL, free);
    }
    return made;
}

bool graph_add_edge(Graph *made, int i, int j) {
    list_append(made->adjacent[i], &made->names[j]);
    return list_append(made->adjacent[j], &made->names[i]);
}

ListPtr graph_get_neighbors(Graph *made, int i) { return made->adjacent[i]; }
