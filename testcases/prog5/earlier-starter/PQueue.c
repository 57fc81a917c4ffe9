#include "PQueue.h"

#include <stdlib.h>

typedef struct {
    void *item;
    int priority;
} Slot;

/* The children of heap[i] are heap[2i + 1] and heap[2i + 2]. */
struct PQueue {
    Slot *heap;
    int length, capacity;
};

PQueue *pqueue_create(void) { return calloc(1, sizeof(PQueue)); }

void pqueue_destroy(PQueue *queue) {
    if (queue) free(queue->heap);
    free(queue);
}

int pqueue_length(PQueue *queue) { return queue->length; }

bool pqueue_push(PQueue *queue, void *item, int priority) {
    if (queue->length == queue->capacity) {
        int capacity = 2 * queue->capacity + 16;
        Slot *grown = realloc(queue->heap, capacity * sizeof *grown);
        if (!grown) return false;
        queue->heap = grown;
        queue->capacity = capacity;
    }
    Slot *heap = queue->heap;
    int hole = queue->length++;
    while (hole > 0 && priority < heap[(hole - 1) / 2].priority) {
        heap[hole] = heap[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap[hole] = (Slot){item, priority};
    return true;
}

void *pqueue_pop(PQueue *queue) {
    if (queue->length == 0) return NULL;
    Slot *heap = queue->heap;
    void *least = heap[0].item;
    Slot last = heap[--queue->length];
    int hole = 0;
    for (int child = 1; child < queue->length; child = 2 * hole + 1) {
        if (child + 1 < queue->length && heap[child + 1].priority < heap[child].priority) child++;
        if (last.priority <= heap[child].priority) break;
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = last;
    return least;
}
