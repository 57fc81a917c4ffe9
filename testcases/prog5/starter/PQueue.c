#include "PQueue.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int id, priority;
} Slot;

/* The children of heap[i] are heap[2i + 1] and heap[2i + 2]. */
struct PQueue {
    Slot *heap;
    int length, capacity;
};

static void reserve(PQueue *queue, int capacity) {
    queue->heap = realloc(queue->heap, capacity * sizeof(Slot));
    assert(queue->heap);
    queue->capacity = capacity;
}

PQueue *pqueue_create(int capacity) {
    PQueue *queue = calloc(1, sizeof *queue);
    if (queue) reserve(queue, capacity > 0 ? capacity : 1);
    return queue;
}

void pqueue_destroy(PQueue *queue) {
    if (queue) free(queue->heap);
    free(queue);
}

int pqueue_size(PQueue *queue) { return queue->length; }

void pqueue_print(PQueue *queue) {
    for (int i = 0; i < queue->length; i++) {
        printf("id %d, priority %d\n", queue->heap[i].id, queue->heap[i].priority);
    }
}

int pqueue_get_min(PQueue *queue) {
    assert(queue->length > 0);
    return queue->heap[0].id;
}

int pqueue_extract_min(PQueue *queue) {
    int least = pqueue_get_min(queue);
    Slot *heap = queue->heap;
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

void pqueue_insert(PQueue *queue, int id, int priority) {
    if (queue->length == queue->capacity) reserve(queue, 2 * queue->capacity);
    Slot *heap = queue->heap;
    int hole = queue->length++;
    while (hole > 0 && priority < heap[(hole - 1) / 2].priority) {
        heap[hole] = heap[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap[hole] = (Slot){id, priority};
}
