/* Both searches count a node when they expand it, and stop when the target comes up. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "Graph.h"
#include "PQueue.h"

#define UNREACHED INT_MAX

typedef struct Node {
    int x, y;
    int distance;
    bool expanded;
    struct Node *parent;
} Node;

static Node *nodes;
static int node_count;
static Graph *graph;
static int explored;

/* Reads a line of two numbers. A heading, which it swallows, ends a section. */
static bool read_pair(int *a, int *b) {
    char line[128];
    return fgets(line, sizeof line, stdin) && sscanf(line, "%d %d", a, b) == 2;
}

static void read_maze(void) {
    int a, b;
    read_pair(&a, &b);
    while (read_pair(&a, &b)) {
        nodes = realloc(nodes, (node_count + 1) * sizeof *nodes);
        nodes[node_count++] = (Node){.x = a, .y = b};
    }
    graph = graph_create(node_count);
    while (read_pair(&a, &b)) graph_add_edge(graph, a, b);
}

static void reset(Node *start) {
    explored = 0;
    for (int i = 0; i < node_count; i++) {
        nodes[i].distance = UNREACHED;
        nodes[i].expanded = false;
        nodes[i].parent = NULL;
    }
    start->distance = 0;
}

static void bfs(Node *start, Node *target) {
    ListPtr queue = list_create(NULL, NULL, free);
    list_append(queue, start);
    while (list_length(queue) > 0) {
        Node *node = list_del_index(queue, 0);
        if (node == target) break;
        explored++;
        ListPtr around = graph_get_neighbors(graph, node - nodes);
        for (int i = 0; i < list_length(around); i++) {
            Node *next = &nodes[*(int *)list_get_index(around, i)];
            if (next->distance != UNREACHED) continue;
            next->distance = node->distance + 1;
            next->parent = node;
            list_append(queue, next);
        }
    }
    list_destroy(queue, false);
}

static int estimate(Node *from, Node *to) {
    int dx = abs(to->x - from->x), dy = abs(to->y - from->y);
    return dx + dy;
}

static Node *take_least(PQueue *open) {
    return pqueue_size(open) > 0 ? &nodes[pqueue_extract_min(open)] : NULL;
}

static void astar(Node *start, Node *target) {
    PQueue *open = pqueue_create(16);
    pqueue_insert(open, start - nodes, 0);
    for (Node *node; (node = take_least(open)) && node != target;) {
        if (node->expanded) continue;
        node->expanded = true;
        explored += 1;
        ListPtr around = graph_get_neighbors(graph, node - nodes);
        for (int i = 0; i < list_length(around); i++) {
            Node *next = &nodes[*(int *)list_get_index(around, i)];
            int g = node->distance + 1;
            if (next->expanded || g >= next->distance) continue;
            next->distance = g;
            next->parent = node;
            pqueue_insert(open, next - nodes, g + estimate(next, target));
        }
    }
    pqueue_destroy(open);
}

static void report(Node *target) {
    int length = 0, left = 0, right = 0, up = 0, down = 0;
    for (Node *to = target; to->parent; to = to->parent) {
        Node *from = to->parent;
        length++;
        if (to->x < from->x) left++;
        if (to->x > from->x) right++;
        if (to->y < from->y) up++;
        if (to->y > from->y) down++;
    }
    printf("%d %d %d %d %d %d\n", explored, length, left, right, up, down);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    void (*search)(Node *, Node *) = strcmp(argv[1], "astar") == 0 ? astar : bfs;
    read_maze();
    int start, target;
    while (read_pair(&start, &target)) {
        reset(&nodes[start]);
        search(&nodes[start], &nodes[target]);
        report(&nodes[target]);
    }
    graph_destroy(graph);
    free(nodes);
    return 0;
}
