#include "List.h"

#include <stdlib.h>

typedef struct Link {
    void *item;
    struct Link *next;
} Link;

struct List {
    Link head; /* Holds no item, so that every item has a link before it. */
    Link *last;
    int length;
};

static Link *link_before(ListPtr list, int index) {
    if (index < 0 || index >= list->length) return NULL;
    Link *link = &list->head;
    while (index-- > 0) link = link->next;
    return link;
}

ListPtr list_create(void) {
    ListPtr list = calloc(1, sizeof *list);
    if (list) list->last = &list->head;
    return list;
}

void list_destroy(ListPtr list, void (*free_item)(void *)) {
    if (!list) return;
    while (list->length > 0) {
        void *item = list_remove_index(list, 0);
        if (free_item) free_item(item);
    }
    free(list);
}

int list_length(ListPtr list) { return list->length; }

bool list_append(ListPtr list, void *item) {
    Link *link = malloc(sizeof *link);
    if (!link) return false;
    *link = (Link){item, NULL};
    list->last->next = link;
    list->last = link;
    list->length++;
    return true;
}

void *list_get_index(ListPtr list, int index) {
    Link *before = link_before(list, index);
    return before ? before->next->item : NULL;
}

void *list_remove_index(ListPtr list, int index) {
    Link *before = link_before(list, index);
    if (!before) return NULL;
    Link *link = before->next;
    void *item = link->item;
    before->next = link->next;
    if (list->last == link) list->last = before;
    list->length--;
    free(link);
    return item;
}
