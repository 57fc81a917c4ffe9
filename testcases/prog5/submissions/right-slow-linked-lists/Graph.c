/* A list of lists, so that even finding a vertex takes a walk. */
#include <stdlib.h>

#include "Graph.h"

struct Graph {
    ListPtr rows;
};

static int *boxed(int value) {
    int *box = malloc(sizeof(int));
    *box = value;
    return box;
}

static int index_in_row(Graph *self, int row, int wanted) {
    ListPtr list = graph_get_neighbors(self, row);
    int index = list == NULL ? -1 : list_length(list) - 1;
    while (index >= 0 && *(int *)list_get_index(list, index) != wanted) {
        index--;
    }
    return index;
}

static void free_row(void *row) {
    list_destroy(row, true);
}

Graph *graph_create(int n) {
    Graph *self = malloc(sizeof(struct Graph));
    self->rows = list_create(NULL, NULL, free_row);
    graph_add_nodes(self, n);
    return self;
}

void graph_destroy(Graph *self) {
    list_destroy(self->rows, true);
    free(self);
}

bool graph_add_nodes(Graph *self, int k) {
    while (k-- > 0) {
        list_append(self->rows, list_create(NULL, NULL, free));
    }
    return true;
}

ListPtr graph_get_neighbors(Graph *self, int v) {
    return list_get_index(self->rows, v);
}

bool graph_has_edge(Graph *self, int u, int v) {
    return index_in_row(self, u, v) != -1;
}

bool graph_add_edge(Graph *self, int u, int v) {
    ListPtr of_u = graph_get_neighbors(self, u), of_v = graph_get_neighbors(self, v);
    if (of_u == NULL || of_v == NULL || graph_has_edge(self, u, v)) {
        return false;
    }
    return list_append(of_u, boxed(v)) && list_append(of_v, boxed(u));
}

bool graph_remove_edge(Graph *self, int u, int v) {
    int index = index_in_row(self, u, v);
    if (index == -1) {
        return false;
    }
    free(list_del_index(graph_get_neighbors(self, u), index));
    graph_remove_edge(self, v, u);
    return true;
}

int graph_num_vertices(Graph *self) {
    return list_length(self->rows);
}

int graph_num_edges(Graph *self) {
    int ends = 0;
    for (int v = 0; v < graph_num_vertices(self); v++) {
        ends += list_length(graph_get_neighbors(self, v));
    }
    return ends / 2;
}
