/* Unit tests of the Graph ADT. They hold a graph only to what Graph.h promises, so they
 * try no self-loop and no size below 1, and free no list.
 * Each calls as few functions as it can, so that one fault costs few tests. */
#include "unit.h"

/* Declared here, because the structs differ from one student's headers to the next. */
typedef struct Graph Graph;
typedef struct List List;

UNIT_STUDENT Graph *graph_create(int n);
UNIT_STUDENT void graph_destroy(Graph *graph);
UNIT_STUDENT bool graph_add_edge(Graph *graph, int u, int v);
UNIT_STUDENT bool graph_remove_edge(Graph *graph, int u, int v);
UNIT_STUDENT bool graph_has_edge(Graph *graph, int u, int v);
UNIT_STUDENT bool graph_add_nodes(Graph *graph, int k);
UNIT_STUDENT List *graph_get_neighbors(Graph *graph, int v);
UNIT_STUDENT int graph_num_vertices(Graph *graph);
UNIT_STUDENT int graph_num_edges(Graph *graph);
UNIT_STUDENT int list_length(List *list);
UNIT_STUDENT void *list_get_index(List *list, int index);

/* A graph, and what the messages call it. */
typedef struct {
    Graph *graph;
    const char *name;
} Subject;

/* ---- One checked call each ---- */

static Subject create_named(const char *name, int n) {
    UNIT_CALL(graph_create, "%d", n);
    Graph *graph = graph_create(n);
    if (!graph) unit_fail("returned NULL; expected a graph");
    return (Subject){graph, name};
}

static Subject create(int n) { return create_named("g", n); }

static void destroy(Subject g) {
    UNIT_CALL(graph_destroy, "%s", g.name);
    graph_destroy(g.graph);
}

static void add_edge(Subject g, int u, int v, bool expected, const char *why) {
    UNIT_CALL(graph_add_edge, "%s, %d, %d", g.name, u, v);
    unit_expect_bool(graph_add_edge(g.graph, u, v), expected, why);
}

static void remove_edge(Subject g, int u, int v, bool expected, const char *why) {
    UNIT_CALL(graph_remove_edge, "%s, %d, %d", g.name, u, v);
    unit_expect_bool(graph_remove_edge(g.graph, u, v), expected, why);
}

static void has_edge(Subject g, int u, int v, bool expected, const char *why) {
    UNIT_CALL(graph_has_edge, "%s, %d, %d", g.name, u, v);
    unit_expect_bool(graph_has_edge(g.graph, u, v), expected, why);
}

static void add_nodes(Subject g, int k) {
    UNIT_CALL(graph_add_nodes, "%s, %d", g.name, k);
    unit_expect_bool(graph_add_nodes(g.graph, k), true, "a graph can always grow");
}

static void num_vertices(Subject g, int expected, const char *why) {
    UNIT_CALL(graph_num_vertices, "%s", g.name);
    unit_expect_int(graph_num_vertices(g.graph), expected, why);
}

static void num_edges(Subject g, int expected, const char *why) {
    UNIT_CALL(graph_num_edges, "%s", g.name);
    unit_expect_int(graph_num_edges(g.graph), expected, why);
}

static List *get_neighbors(Subject g, int v) {
    UNIT_CALL(graph_get_neighbors, "%s, %d", g.name, v);
    return graph_get_neighbors(g.graph, v);
}

/* ---- Steps that tests share ---- */

static void join(Subject g, int u, int v) {
    add_edge(g, u, v, true, "both vertices are in range and the edge is new");
}

static void part(Subject g, int u, int v) { remove_edge(g, u, v, true, "an edge joins the two"); }

/* The neighbours of v must be the `count` different vertices in `expected`, in any order. */
static void neighbors(Subject g, int v, int count, const int *expected) {
    List *list = get_neighbors(g, v);
    if (!list) unit_fail("returned NULL; expected a list of length %d", count);
    UNIT_CALL(list_length, "graph_get_neighbors(%s, %d)", g.name, v);
    unit_expect_int(list_length(list), count, "that many edges touch the vertex");

    bool seen[count + 1];
    memset(seen, 0, sizeof seen);
    for (int index = 0; index < count; index++) {
        UNIT_CALL(list_get_index, "graph_get_neighbors(%s, %d), %d", g.name, v, index);
        const int *item = list_get_index(list, index);
        /* Nothing lives in the first page, so this is a vertex number cast to a pointer. */
        if ((size_t)item < 4096) unit_fail("returned address %zu; expected an int *", (size_t)item);
        int neighbor = *item, at = 0;
        while (at < count && expected[at] != neighbor) at++;
        if (at == count) unit_fail("points to %d, which is not a neighbour of %d", neighbor, v);
        if (seen[at]) unit_fail("points to %d, as an earlier item does", neighbor);
        seen[at] = true;
    }
}

/* Tries each end just outside a graph of five vertices. */
static void refuses_out_of_range(void (*call)(Subject, int, int, bool, const char *)) {
    Subject g = create(5);
    call(g, 0, 5, false, "vertex 5 is out of range");
    call(g, 5, 0, false, "vertex 5 is out of range");
    call(g, 2, -1, false, "vertex -1 is out of range");
    call(g, -1, 2, false, "vertex -1 is out of range");
    call(g, 1000000, 1, false, "vertex 1000000 is out of range");
}

/* ---- The tests ---- */

static void create_gives_empty_graph(void) {
    Subject g = create(5);
    num_vertices(g, 5, "the graph was created with 5");
    num_edges(g, 0, "the graph is new");
    num_vertices(create(1), 1, "the graph was created with 1");
}

static void add_edge_joins_both_ways(void) {
    Subject g = create(5);
    join(g, 0, 4);
    join(g, 3, 1);
    has_edge(g, 0, 4, true, "edge 0-4 was added");
    has_edge(g, 3, 1, true, "edge 3-1 was added");
    has_edge(g, 4, 0, true, "edge 0-4 was added, and edges are undirected");
    has_edge(g, 1, 3, true, "edge 3-1 was added, and edges are undirected");
}

static void add_edge_refuses_duplicate(void) {
    Subject g = create(3);
    join(g, 0, 1);
    join(g, 0, 2);
    add_edge(g, 0, 1, false, "edge 0-1 is already present");
    add_edge(g, 0, 2, false, "edge 0-2 is already present");
    add_edge(g, 1, 0, false, "edge 0-1 is already present, and edges are undirected");
}

static void add_edge_out_of_range(void) { refuses_out_of_range(add_edge); }

static void has_edge_only_where_added(void) {
    Subject g = create(6);
    has_edge(g, 0, 1, false, "the graph is new");
    for (int v = 1; v <= 4; v++) join(g, 0, v);
    for (int v = 1; v <= 4; v++) has_edge(g, 0, v, true, "that edge was added");
    has_edge(g, 0, 5, false, "no edge touches vertex 5");
    has_edge(g, 1, 2, false, "1 and 2 are joined only by way of 0");
}

static void has_edge_out_of_range(void) { refuses_out_of_range(has_edge); }

static void num_edges_counts_each_once(void) {
    Subject g = create(4);
    join(g, 0, 1);
    num_edges(g, 1, "one edge was added, and an undirected edge counts once");
    join(g, 2, 1);
    join(g, 0, 2);
    num_edges(g, 3, "three edges were added");
    add_edge(g, 0, 1, false, "edge 0-1 is already present");
    num_edges(g, 3, "an edge that is refused does not count");
}

static void remove_edge_parts_both_ways(void) {
    Subject g = create(5);
    for (int v = 1; v <= 4; v++) join(g, 0, v);
    part(g, 0, 2);
    has_edge(g, 0, 2, false, "edge 0-2 was removed");
    has_edge(g, 2, 0, false, "edge 0-2 was removed, and edges are undirected");
    part(g, 4, 0);
    has_edge(g, 0, 4, false, "edge 4-0 was removed, and edges are undirected");
    has_edge(g, 0, 1, true, "only edges 0-2 and 4-0 were removed");
    has_edge(g, 0, 3, true, "only edges 0-2 and 4-0 were removed");
}

static void remove_edge_refuses_absent(void) {
    Subject g = create(4);
    remove_edge(g, 2, 3, false, "the graph has no edges");
    join(g, 0, 1);
    remove_edge(g, 0, 2, false, "the only edge is 0-1");
    part(g, 0, 1);
    remove_edge(g, 0, 1, false, "edge 0-1 was already removed");
}

static void remove_edge_out_of_range(void) { refuses_out_of_range(remove_edge); }

static void remove_edge_then_add_again(void) {
    Subject g = create(3);
    join(g, 0, 1);
    join(g, 1, 2);
    part(g, 1, 2);
    num_edges(g, 1, "one of two edges was removed");
    remove_edge(g, 0, 2, false, "the only edge is 0-1");
    num_edges(g, 1, "a removal that is refused changes nothing");
    add_edge(g, 2, 1, true, "edge 1-2 was removed");
    num_edges(g, 2, "the removed edge was added again");
}

static void add_nodes_counts_vertices(void) {
    Subject g = create(2);
    add_nodes(g, 1);
    num_vertices(g, 3, "1 vertex was added to 2");
    add_nodes(g, 40);
    num_vertices(g, 43, "40 vertices were added to 3");
}

static void add_nodes_keeps_edges(void) {
    Subject g = create(3);
    join(g, 0, 2);
    add_nodes(g, 30);
    has_edge(g, 0, 2, true, "edge 0-2 was added before the graph grew");
    for (int v = 3; v < 33; v++) {
        has_edge(g, v, 1, false, "a new vertex has no edges");
        join(g, v, 1);
        has_edge(g, v, 1, true, "that edge was added");
    }
}

static void neighbors_lists_each_once(void) {
    Subject g = create(7);
    join(g, 3, 6);
    join(g, 0, 3);
    join(g, 3, 1);
    join(g, 1, 5);
    neighbors(g, 3, 3, (int[]){0, 1, 6});
    neighbors(g, 1, 2, (int[]){3, 5});
    neighbors(g, 6, 1, (int[]){3});
    neighbors(g, 3, 3, (int[]){0, 1, 6});
}

static void neighbors_follow_changes(void) {
    Subject g = create(4);
    neighbors(g, 0, 0, NULL);
    for (int v = 1; v <= 3; v++) join(g, 0, v);
    part(g, 0, 1);
    neighbors(g, 0, 2, (int[]){2, 3});
    neighbors(g, 1, 0, NULL);
}

static void neighbors_out_of_range(void) {
    Subject g = create(5);
    const int outside[] = {5, -1, 1000000};
    for (int i = 0; i < 3; i++) {
        if (!get_neighbors(g, outside[i])) continue;
        unit_fail("returned a list; expected NULL, as vertex %d is out of range", outside[i]);
    }
}

static void two_graphs_are_independent(void) {
    Subject g = create(3), h = create_named("h", 6);
    join(g, 0, 1);
    has_edge(h, 0, 1, false, "edge 0-1 was added to another graph");
    join(h, 4, 5);
    has_edge(g, 0, 1, true, "edge 0-1 was added");
    num_vertices(g, 3, "g was created with 3, and h with 6");
    num_edges(h, 1, "g and h have one edge each");
}

static void destroy_then_create(void) {
    destroy(create(1));
    /* Each graph is likely to get the memory of the one before, edges and all. */
    for (int round = 0; round < 3; round++) {
        Subject g = create(8);
        for (int v = 1; v < 8; v++) join(g, v - 1, v);
        destroy(g);
    }
}

static void large_graph(void) {
    enum { VERTICES = 2000, SPACING = 10 };
    Subject g = create(VERTICES);
    for (int v = SPACING - 1; v < VERTICES; v += SPACING) join(g, 0, v);
    for (int v = SPACING - 1; v < VERTICES; v += SPACING) {
        has_edge(g, 0, v, true, "that edge was added");
        has_edge(g, 0, v - 1, false, "that edge was never added");
    }
}

/* Flips edges in a fixed, scattered order, and checks each answer against a matrix. */
static void many_changes(void) {
    enum { VERTICES = 9, FLIPS = 300 };
    bool joined[VERTICES][VERTICES] = {{false}};
    Subject g = create(VERTICES);
    unsigned state = 1;
    for (int flip = 0; flip < FLIPS; flip++) {
        state = state * 1664525u + 1013904223u;
        int u = (state >> 24) % VERTICES, v = (state >> 16 & 255) % VERTICES;
        if (u == v) continue;
        bool present = joined[u][v];
        const char *why = present ? "that edge was added and not removed since"
                                  : "that edge was removed or never added";
        has_edge(g, u, v, present, why);
        (present ? remove_edge : add_edge)(g, u, v, true, why);
        joined[u][v] = joined[v][u] = !present;
    }
}

UNIT_MAIN({"create-gives-empty-graph", create_gives_empty_graph},
          {"add-edge-joins-both-ways", add_edge_joins_both_ways},
          {"add-edge-refuses-duplicate", add_edge_refuses_duplicate},
          {"add-edge-out-of-range", add_edge_out_of_range},
          {"has-edge-only-where-added", has_edge_only_where_added},
          {"has-edge-out-of-range", has_edge_out_of_range},
          {"num-edges-counts-each-once", num_edges_counts_each_once},
          {"remove-edge-parts-both-ways", remove_edge_parts_both_ways},
          {"remove-edge-refuses-absent", remove_edge_refuses_absent},
          {"remove-edge-out-of-range", remove_edge_out_of_range},
          {"remove-edge-then-add-again", remove_edge_then_add_again},
          {"add-nodes-counts-vertices", add_nodes_counts_vertices},
          {"add-nodes-keeps-edges", add_nodes_keeps_edges},
          {"neighbors-lists-each-once", neighbors_lists_each_once},
          {"neighbors-follow-changes", neighbors_follow_changes},
          {"neighbors-out-of-range", neighbors_out_of_range},
          {"two-graphs-are-independent", two_graphs_are_independent},
          {"destroy-then-create", destroy_then_create},
          {"large-graph", large_graph},
          {"many-changes", many_changes})
