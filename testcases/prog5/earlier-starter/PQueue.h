/* A priority queue of pointers, kept as a binary min-heap. */
#ifndef PQUEUE_H
#define PQUEUE_H

#include <stdbool.h>

typedef struct PQueue PQueue;

/* An empty queue, or NULL when memory runs out. */
PQueue *pqueue_create(void);

/* Frees the queue, but not the items that are left in it. */
void pqueue_destroy(PQueue *queue);

int pqueue_length(PQueue *queue);

/* Adds an item, even one that is already queued. False when memory runs out. */
bool pqueue_push(PQueue *queue, void *item, int priority);

/* Takes out an item of the least priority, or returns NULL when there is none.
 * Items of equal priority come out in no promised order. */
void *pqueue_pop(PQueue *queue);

#endif
