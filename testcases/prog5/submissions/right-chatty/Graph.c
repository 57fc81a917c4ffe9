/* One array of edges, searched from end to end. It narrates on stderr. */
#include <stdio.h>
#include <stdlib.h>

#include "Graph.h"

struct Graph {
    int order, used;
    int (*pairs)[2];
};

static int slot_of(Graph *G, int a, int b) {
    for (int s = 0; s < G->used; s++)
        for (int end = 0; end < 2; end++)
            if (G->pairs[s][end] == a && G->pairs[s][!end] == b) return s;
    return -1;
}

static bool known(Graph *G, int a) {
    if (0 <= a && a < G->order) return true;
    fprintf(stderr, "graph: there is no vertex %d\n", a);
    return false;
}

Graph *graph_create(int n) {
    fprintf(stderr, "graph: creating %d vertices\n", n);
    Graph *G = calloc(1, sizeof(Graph));
    G->order = n;
    return G;
}

bool graph_add_edge(Graph *G, int a, int b) {
    if (!known(G, a) || !known(G, b) || slot_of(G, a, b) >= 0) return false;
    G->pairs = realloc(G->pairs, (G->used + 1) * sizeof *G->pairs);
    G->pairs[G->used][0] = a;
    G->pairs[G->used++][1] = b;
    return true;
}

bool graph_remove_edge(Graph *G, int a, int b) {
    int s = slot_of(G, a, b);
    if (s < 0) return false;
    G->used--;
    for (int end = 0; end < 2; end++) G->pairs[s][end] = G->pairs[G->used][end];
    return true;
}

ListPtr graph_get_neighbors(Graph *G, int a) {
    if (!known(G, a)) return NULL;
    ListPtr found = list_create(NULL, NULL, free);
    for (int s = 0; s < G->used; s++)
        for (int end = 0; end < 2; end++)
            if (G->pairs[s][end] == a) list_append(found, &G->pairs[s][!end]);
    return found;
}

void graph_destroy(Graph *G) { free(G->pairs), free(G); }
bool graph_has_edge(Graph *G, int a, int b) { return slot_of(G, a, b) >= 0; }
bool graph_add_nodes(Graph *G, int k) { return G->order += k, true; }
int graph_num_vertices(Graph *G) { return G->order; }
int graph_num_edges(Graph *G) { return G->used; }
