/* A priority queue of whole-number ids, kept as a binary min-heap.
 * Ids of equal priority come out in no promised order. */
#ifndef PQUEUE_H
#define PQUEUE_H

typedef struct PQueue PQueue;

/* An empty queue with room for `capacity` ids. It grows when it needs to. */
PQueue *pqueue_create(int capacity);

void pqueue_destroy(PQueue *queue);

int pqueue_size(PQueue *queue);

/* Prints each id and its priority on stdout. */
void pqueue_print(PQueue *queue);

/* An id of the least priority. The queue must not be empty. */
int pqueue_get_min(PQueue *queue);

/* Like pqueue_get_min, and takes the id out. */
int pqueue_extract_min(PQueue *queue);

/* Adds an id, even one that is already queued. */
void pqueue_insert(PQueue *queue, int id, int priority);

#endif
