/* Keeps everything in linked lists and scans them by index, so a search takes cubic time.
 * It counts the nodes that it closes, the target included. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "Graph.h"

typedef struct {
    int x, y;
} Point;

typedef struct Visit {
    int vertex, cost, priority;
    struct Visit *previous;
} Visit;

static ListPtr points;

static Point point(int vertex) {
    return *(Point *)list_get_index(points, vertex);
}

static bool holds(ListPtr visits, int vertex) {
    for (int i = list_length(visits) - 1; i >= 0; i--) {
        if (((Visit *)list_get_index(visits, i))->vertex == vertex) {
            return true;
        }
    }
    return false;
}

static Visit *remove_cheapest(ListPtr visits) {
    int cheapest = 0;
    for (int i = 0; i < list_length(visits); i++) {
        Visit *one = list_get_index(visits, i), *other = list_get_index(visits, cheapest);
        if (one->priority < other->priority) {
            cheapest = i;
        }
    }
    return list_del_index(visits, cheapest);
}

static void offer(ListPtr open, int vertex, Visit *previous, Point *aim) {
    Visit *visit = malloc(sizeof(Visit));
    int cost = previous == NULL ? 0 : previous->cost + 1;
    int guess = aim == NULL ? 0 : abs(point(vertex).x - aim->x) + abs(point(vertex).y - aim->y);
    *visit = (Visit){vertex, cost, cost + guess, previous};
    list_append(open, visit);
}

static void answer(Graph *graph, int first, int last, bool use_astar) {
    Point *aim = use_astar ? list_get_index(points, last) : NULL;
    ListPtr open = list_create(NULL, NULL, free), closed = list_create(NULL, NULL, free);
    offer(open, first, NULL, aim);
    Visit *visit;
    while (true) {
        visit = remove_cheapest(open);
        if (holds(closed, visit->vertex)) {
            free(visit);
            continue;
        }
        list_append(closed, visit);
        if (visit->vertex == last) {
            break;
        }
        for (int i = 0; i < list_length(graph_get_neighbors(graph, visit->vertex)); i++) {
            int *neighbor = list_get_index(graph_get_neighbors(graph, visit->vertex), i);
            if (!holds(closed, *neighbor)) {
                offer(open, *neighbor, visit, aim);
            }
        }
    }

    int moves[3][3] = {{0}}; /* By dy + 1, then dx + 1. */
    for (Visit *step = visit; step->previous != NULL; step = step->previous) {
        Point here = point(step->vertex), before = point(step->previous->vertex);
        moves[here.y - before.y + 1][here.x - before.x + 1]++;
    }
    printf("%d %d ", list_length(closed), visit->cost);
    printf("%d %d %d %d\n", moves[1][0], moves[1][2], moves[0][1], moves[2][1]);
    list_destroy(open, true);
    list_destroy(closed, true);
}

int main(int argc, char **argv) {
    Graph *graph = graph_create(0);
    points = list_create(NULL, NULL, free);
    char text[100];
    int section = 0, first, second;
    while (argc == 2 && fgets(text, sizeof(text), stdin) != NULL) {
        if (text[0] == '=') {
            section++;
        } else if (sscanf(text, "%d %d", &first, &second) != 2) {
            continue;
        } else if (section == 1) {
            Point *place = malloc(sizeof(Point));
            *place = (Point){first, second};
            list_append(points, place);
            graph_add_nodes(graph, 1);
        } else if (section == 2) {
            graph_add_edge(graph, first, second);
        } else {
            answer(graph, first, second, strcmp(argv[1], "bfs") != 0);
        }
    }
    list_destroy(points, true);
    graph_destroy(graph);
    return 0;
}
