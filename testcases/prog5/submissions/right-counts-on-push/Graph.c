/* Chains with the newest neighbour first. The list that a caller gets is a fresh one. */
#include <stdlib.h>
#include <string.h>

#include "Graph.h"

typedef struct Arc {
    int to;
    struct Arc *next;
} Arc;

struct Graph {
    int size, arcs;
    Arc **first;
};

static bool outside(Graph *g, int v) { return (unsigned)v >= (unsigned)g->size; }

static Arc **seek(Graph *g, int from, int to) {
    Arc **at = &g->first[from];
    while (*at && (*at)->to != to) at = &(*at)->next;
    return at;
}

static bool push_arc(Graph *g, int from, int to) {
    if (outside(g, from) || outside(g, to) || *seek(g, from, to)) return false;
    Arc *arc = malloc(sizeof(Arc));
    *arc = (Arc){to, g->first[from]};
    g->first[from] = arc;
    g->arcs++;
    return true;
}

static bool drop_arc(Graph *g, int from, int to) {
    if (outside(g, from)) return false;
    Arc **at = seek(g, from, to), *arc = *at;
    if (!arc) return false;
    *at = arc->next;
    free(arc);
    g->arcs--;
    return true;
}

Graph *graph_create(int n) {
    Graph *g = malloc(sizeof(Graph));
    *g = (Graph){n, 0, calloc(n, sizeof(Arc *))};
    return g;
}

void graph_destroy(Graph *g) {
    for (int v = 0; v < g->size; v++)
        while (g->first[v]) drop_arc(g, v, g->first[v]->to);
    free(g->first);
    free(g);
}

bool graph_add_nodes(Graph *g, int k) {
    g->first = realloc(g->first, (g->size + k) * sizeof(Arc *));
    memset(g->first + g->size, 0, k * sizeof(Arc *));
    g->size += k;
    return true;
}

ListPtr graph_get_neighbors(Graph *g, int v) {
    if (outside(g, v)) return NULL;
    ListPtr copy = list_create(NULL, NULL, free);
    for (Arc *arc = g->first[v]; arc; arc = arc->next) list_append(copy, &arc->to);
    return copy;
}

bool graph_add_edge(Graph *g, int u, int v) { return push_arc(g, u, v) && push_arc(g, v, u); }
bool graph_remove_edge(Graph *g, int u, int v) { return drop_arc(g, u, v) && drop_arc(g, v, u); }
bool graph_has_edge(Graph *g, int u, int v) { return !outside(g, u) && *seek(g, u, v); }
int graph_num_vertices(Graph *g) { return g->size; }
int graph_num_edges(Graph *g) { return g->arcs / 2; }
