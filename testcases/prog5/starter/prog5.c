/* Finds shortest paths in a maze: ./prog5 bfs < maze1.in, or astar for the bonus. */
#include <stdio.h>
#include <string.h>

#include "Dictionary.h"
#include "Graph.h"
#include "PQueue.h"

int main(int argc, char **argv) {
    if (argc != 2 || (strcmp(argv[1], "bfs") != 0 && strcmp(argv[1], "astar") != 0)) {
        fprintf(stderr, "usage: prog5 bfs|astar < MAZE\n");
        return 2;
    }

    /* Your part:
     * 1. Read the nodes and the edges from stdin into a Graph.
     * 2. For each path to find, search, and print one line:
     *        number_explored path_length left_steps right_steps up_steps down_steps
     * Print nothing else on stdout. Stderr is yours for debugging. */
    return 0;
}
