/* A singly linked list of pointers. The list never copies what they point to. */
#ifndef LIST_H
#define LIST_H

#include <stdbool.h>

typedef struct List *ListPtr;

/* An empty list, or NULL when memory runs out. */
ListPtr list_create(void);

/* Frees the list, passing each item to free_item unless that is NULL. */
void list_destroy(ListPtr list, void (*free_item)(void *));

int list_length(ListPtr list);

/* Adds an item at the end, in constant time. False when memory runs out. */
bool list_append(ListPtr list, void *item);

/* The item at an index from 0, or NULL when there is none. Takes `index` steps. */
void *list_get_index(ListPtr list, int index);

/* Like list_get_index, and takes the item out. Index 0 makes the list a queue. */
void *list_remove_index(ListPtr list, int index);

#endif
