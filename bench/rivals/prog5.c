/* prog5 as its handout lays it out: a linked list of neighbours for each node, a queue for BFS and
 * a binary heap for A*. It does not check its input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Link {
    int node;
    struct Link *next;
} Link;

typedef struct {
    int estimate, distance, node;
} Entry;

static int nodes, *xs, *ys, *distance, *parent, *queue, heap_size;
static Link **neighbours;
static Entry *heap;

/* Reads a heading and the pairs below it into two arrays, and returns how many there are. */
static int section(int **firsts, int **seconds) {
    int count = 0, room = 0, a, b;
    *firsts = *seconds = NULL;
    if (scanf(" %*[^\n]") == EOF) return 0;
    for (; scanf("%d %d", &a, &b) == 2; count++) {
        if (count == room) {
            room = 2 * room + 16;
            *firsts = realloc(*firsts, room * sizeof(int));
            *seconds = realloc(*seconds, room * sizeof(int));
        }
        (*firsts)[count] = a;
        (*seconds)[count] = b;
    }
    return count;
}

static void link_to(int from, int to) {
    Link *link = malloc(sizeof *link);
    *link = (Link){to, neighbours[from]};
    neighbours[from] = link;
}

static int before(Entry a, Entry b) {
    return a.estimate != b.estimate ? a.estimate < b.estimate : a.distance > b.distance;
}

static void push(Entry entry) {
    int at = heap_size++;
    for (; at > 0 && before(entry, heap[(at - 1) / 2]); at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static Entry pop(void) {
    Entry top = heap[0], last = heap[--heap_size];
    int at = 0;
    for (int child; (child = 2 * at + 1) < heap_size; at = child) {
        if (child + 1 < heap_size && before(heap[child + 1], heap[child])) child++;
        if (!before(heap[child], last)) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return top;
}

static int bfs(int start, int end) {
    int head = 0, tail = 0;
    queue[tail++] = start;
    while (head < tail) {
        int node = queue[head++];
        if (node == end) break;
        for (Link *link = neighbours[node]; link; link = link->next) {
            if (distance[link->node] >= 0) continue;
            distance[link->node] = distance[node] + 1;
            parent[link->node] = node;
            queue[tail++] = link->node;
        }
    }
    return head;
}

static int astar(int start, int end) {
    int explored = 0;
    heap_size = 0;
    push((Entry){0, 0, start});
    while (heap_size > 0) {
        Entry entry = pop();
        if (entry.distance > distance[entry.node]) continue;
        explored++;
        if (entry.node == end) break;
        for (Link *link = neighbours[entry.node]; link; link = link->next) {
            int next = link->node, through = entry.distance + 1;
            if (distance[next] >= 0 && distance[next] <= through) continue;
            distance[next] = through;
            parent[next] = entry.node;
            push((Entry){through + abs(xs[next] - xs[end]) + abs(ys[next] - ys[end]), through, next});
        }
    }
    return explored;
}

static void report(int explored, int start, int end) {
    int left = 0, right = 0, up = 0, down = 0;
    for (int node = end; distance[end] >= 0 && node != start; node = parent[node]) {
        left += xs[node] < xs[parent[node]];
        right += xs[node] > xs[parent[node]];
        up += ys[node] < ys[parent[node]];
        down += ys[node] > ys[parent[node]];
    }
    printf("%d %d %d %d %d %d\n", explored, distance[end], left, right, up, down);
}

int main(int argc, char **argv) {
    int (*search)(int, int) = argc > 1 && strcmp(argv[1], "astar") == 0 ? astar : bfs;
    nodes = section(&xs, &ys);
    distance = malloc(nodes * sizeof(int));
    parent = malloc(nodes * sizeof(int));
    queue = malloc(nodes * sizeof(int));
    neighbours = calloc(nodes, sizeof *neighbours);

    int *from, *to, edges = section(&from, &to);
    heap = malloc((2 * edges + 1) * sizeof *heap);
    for (int i = 0; i < edges; i++) {
        link_to(from[i], to[i]);
        link_to(to[i], from[i]);
    }
    free(from);
    free(to);

    int queries = section(&from, &to);
    for (int i = 0; i < queries; i++) {
        memset(distance, -1, nodes * sizeof *distance);
        distance[from[i]] = 0;
        report(search(from[i], to[i]), from[i], to[i]);
    }
}
