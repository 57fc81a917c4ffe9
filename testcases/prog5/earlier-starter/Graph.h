/* An undirected, unweighted graph whose vertices are numbered from 0.
 * Do not change this file: define struct Graph and these functions in Graph.c. */
#ifndef GRAPH_H
#define GRAPH_H

#include <stdbool.h>

#include "List.h"

typedef struct Graph Graph;

/* A graph of n vertices and no edges, or NULL on failure. */
Graph *graph_create(int n);

/* Frees the graph and all that it holds. */
void graph_destroy(Graph *graph);

/* Joins u and v, both ways. False when either is out of range or the edge is present. */
bool graph_add_edge(Graph *graph, int u, int v);

/* Parts u and v, both ways. False when either is out of range or the edge is absent. */
bool graph_remove_edge(Graph *graph, int u, int v);

/* Whether an edge joins u and v. False when either is out of range. */
bool graph_has_edge(Graph *graph, int u, int v);

/* Adds k vertices without edges, numbered after the others. False on failure. */
bool graph_add_nodes(Graph *graph, int k);

/* The vertices joined to v, in any order, as a list of `int *`, which may be empty.
 * NULL on failure, as when v is out of range. */
ListPtr graph_get_neighbors(Graph *graph, int v);

int graph_num_vertices(Graph *graph);

/* The number of edges, each counted once. */
int graph_num_edges(Graph *graph);

#endif
