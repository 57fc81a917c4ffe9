/* Write each function as Graph.h describes it. The casts to void only keep the
 * compiler quiet about unused parameters: delete them as you go. */
#include "Graph.h"

#include <stdlib.h>

struct Graph {
    ListPtr *neighbors; /* One list of `int *` for each vertex. */
    int vertices, edges;
};

Graph *graph_create(int n) {
    (void)n;
    return NULL;
}

void graph_destroy(Graph *graph) { (void)graph; }

bool graph_add_edge(Graph *graph, int u, int v) {
    (void)graph, (void)u, (void)v;
    return false;
}

bool graph_remove_edge(Graph *graph, int u, int v) {
    (void)graph, (void)u, (void)v;
    return false;
}

bool graph_has_edge(Graph *graph, int u, int v) {
    (void)graph, (void)u, (void)v;
    return false;
}

bool graph_add_nodes(Graph *graph, int k) {
    (void)graph, (void)k;
    return false;
}

ListPtr graph_get_neighbors(Graph *graph, int v) {
    (void)graph, (void)v;
    return NULL;
}

int graph_num_vertices(Graph *graph) {
    (void)graph;
    return 0;
}

int graph_num_edges(Graph *graph) {
    (void)graph;
    return 0;
}
