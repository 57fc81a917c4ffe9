#include <stdlib.h>

int *graph_create(int n) {
    int *graph = malloc(sizeof *graph);
    *graph = n;
    return graph;
}

int graph_num_vertices(int *graph) { return *graph; }
int graph_num_edges(int *graph) { return 0; }
void graph_destroy(int *graph) { free(graph); }
