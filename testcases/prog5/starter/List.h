/* A singly linked list of pointers. The list never copies what they point to. */
#ifndef LIST_H
#define LIST_H

#include <stdbool.h>

typedef struct ListObj *ListPtr;

/* An empty list, or NULL when memory runs out. `compare` orders two items, as strcmp does.
 * Any of the three may be NULL if you call nothing that needs it. */
ListPtr list_create(int (*compare)(void *, void *), void (*print)(void *), void (*free_item)(void *));

/* Frees the list, and also its items if free_items is true. */
void list_destroy(ListPtr list, bool free_items);

/* The number of items, or -1 for NULL. */
int list_length(ListPtr list);

/* The index of the first item for which compare(item, wanted) is 0, or -1. */
int list_find_element(ListPtr list, void *wanted);

/* The item at an index from 0, or NULL when there is none. Takes `index` steps. */
void *list_get_index(ListPtr list, int index);

/* Like list_get_index, and takes the item out. Index 0 makes the list a queue. */
void *list_del_index(ListPtr list, int index);

/* Adds an item at the end, in constant time. False when memory runs out. */
bool list_append(ListPtr list, void *item);

/* Adds an item so that it has this index. False unless 0 <= index <= the length. */
bool list_insert(ListPtr list, int index, void *item);

/* Passes each item to the list's `print`. */
void list_print(ListPtr list);

/* Passes each item to `action`. */
void list_apply(ListPtr list, void (*action)(void *));

/* Sorts by the list's `compare`. Equal items keep their order. */
void list_sort(ListPtr list, bool ascending);

#endif
