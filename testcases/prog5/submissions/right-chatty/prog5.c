/* Queues a node once for each edge that reaches it and counts every push, which gives about
 * the largest count that is right. It narrates on stderr. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "Dictionary.h"
#include "Graph.h"
#include "PQueue.h"

typedef struct {
    int id, l, r, u, d;
} Walker;

static int (*where)[2];
static Walker **walkers;
static int pushes;

static unsigned long hash_id(void *id) { return *(int *)id; }

static int compare_ids(void *one, void *other) {
    return *(int *)((KVPair *)one)->key - *(int *)((KVPair *)other)->key;
}

static int walked(Walker w) { return w.l + w.r + w.u + w.d; }

static void enqueue(PQueue *pq, Walker w, int end, int weight) {
    Walker *kept = memcpy(malloc(sizeof w), &w, sizeof w);
    int h = abs(where[w.id][0] - where[end][0]) + abs(where[w.id][1] - where[end][1]);
    walkers = realloc(walkers, (pushes + 1) * sizeof *walkers);
    walkers[pushes] = kept;
    pqueue_insert(pq, pushes++, walked(w) + weight * h);
}

static void solve(Graph *G, int begin, int end, int weight) {
    fprintf(stderr, "searching from %d to %d\n", begin, end);
    Dictionary *done = dictionary_create(graph_num_vertices(G), hash_id, compare_ids, NULL, free);
    PQueue *pq = pqueue_create(16);
    enqueue(pq, (Walker){.id = begin}, end, weight);
    Walker *w;
    while ((w = walkers[pqueue_extract_min(pq)])->id != end) {
        if (dictionary_find(done, &w->id)) continue;
        dictionary_insert(done, kvpair_create(&w->id, w));
        fprintf(stderr, "at %d\n", w->id);
        ListPtr ways = graph_get_neighbors(G, w->id);
        while (list_length(ways)) {
            int id = *(int *)list_del_index(ways, list_length(ways) - 1);
            if (dictionary_find(done, &id)) continue;
            int dx = where[id][0] - where[w->id][0], dy = where[id][1] - where[w->id][1];
            Walker on = {id, w->l + (dx < 0), w->r + (dx > 0), w->u + (dy < 0), w->d + (dy > 0)};
            enqueue(pq, on, end, weight);
        }
        list_destroy(ways, false);
    }
    printf("%d %d %d %d %d %d\n", pushes, walked(*w), w->l, w->r, w->u, w->d);
    dictionary_destroy(done, true);
    pqueue_destroy(pq);
    while (pushes > 0) free(walkers[--pushes]);
}

int main(int count, char **words) {
    if (count < 2) return 2;
    Graph *G = NULL;
    char row[256], heading = 0;
    int total = 0, p, q;
    while (fgets(row, sizeof row, stdin)) {
        if (sscanf(row, "======= %c", &heading) == 1) fprintf(stderr, "reading %s", row);
        if (heading == 'E' && !G) G = graph_create(total);
        if (sscanf(row, "%d %d", &p, &q) < 2) continue;
        switch (heading) {
        case 'N':
            where = realloc(where, ++total * sizeof *where);
            where[total - 1][0] = p, where[total - 1][1] = q;
            break;
        case 'E': graph_add_edge(G, p, q); break;
        case 'F': solve(G, p, q, !strcmp(words[1], "astar")); break;
        }
    }
    fprintf(stderr, "all done\n");
    return 0;
}
