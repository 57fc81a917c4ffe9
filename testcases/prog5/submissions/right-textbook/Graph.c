/* An array of linked lists, one for each vertex. */
#include "Graph.h"

#include <stdlib.h>

struct Graph {
    ListPtr *lists;
    int vertices, edges;
};

static bool in_range(Graph *graph, int v) { return v >= 0 && v < graph->vertices; }

static int position(ListPtr list, int v) {
    for (int i = 0; i < list_length(list); i++) {
        if (*(int *)list_get_index(list, i) == v) return i;
    }
    return -1;
}

static void attach(ListPtr list, int v) {
    int *item = malloc(sizeof *item);
    *item = v;
    list_append(list, item);
}

static void detach(ListPtr list, int v) { free(list_del_index(list, position(list, v))); }

Graph *graph_create(int n) {
    Graph *graph = calloc(1, sizeof *graph);
    graph_add_nodes(graph, n);
    return graph;
}

void graph_destroy(Graph *graph) {
    for (int v = 0; v < graph->vertices; v++) list_destroy(graph->lists[v], true);
    free(graph->lists);
    free(graph);
}

bool graph_add_edge(Graph *graph, int u, int v) {
    if (!in_range(graph, u) || !in_range(graph, v)) return false;
    if (graph_has_edge(graph, u, v)) return false;
    attach(graph->lists[u], v);
    attach(graph->lists[v], u);
    graph->edges++;
    return true;
}

bool graph_remove_edge(Graph *graph, int u, int v) {
    if (!graph_has_edge(graph, u, v)) return false;
    detach(graph->lists[u], v);
    detach(graph->lists[v], u);
    graph->edges--;
    return true;
}

bool graph_has_edge(Graph *graph, int u, int v) {
    return in_range(graph, u) && position(graph->lists[u], v) >= 0;
}

bool graph_add_nodes(Graph *graph, int k) {
    int total = graph->vertices + k;
    graph->lists = realloc(graph->lists, total * sizeof(ListPtr));
    for (int v = graph->vertices; v < total; v++) graph->lists[v] = list_create(NULL, NULL, free);
    graph->vertices = total;
    return true;
}

ListPtr graph_get_neighbors(Graph *graph, int v) {
    return in_range(graph, v) ? graph->lists[v] : NULL;
}

int graph_num_vertices(Graph *graph) { return graph->vertices; }

int graph_num_edges(Graph *graph) { return graph->edges; }
