#include "List.h"

#include <stdlib.h>

typedef struct Link {
    void *item;
    struct Link *next;
} Link;

struct ListObj {
    Link head; /* Holds no item, so that every item has a link before it. */
    Link *last;
    int length;
    int (*compare)(void *, void *);
    void (*print)(void *);
    void (*free_item)(void *);
};

static Link *first_link(ListPtr list) { return list ? list->head.next : NULL; }

/* The index must be from 0 to the length. */
static Link *link_before(ListPtr list, int index) {
    if (index == list->length) return list->last;
    Link *link = &list->head;
    while (index-- > 0) link = link->next;
    return link;
}

static bool has_index(ListPtr list, int index) { return index >= 0 && index < list_length(list); }

ListPtr list_create(int (*compare)(void *, void *), void (*print)(void *), void (*free_item)(void *)) {
    ListPtr list = calloc(1, sizeof *list);
    if (!list) return NULL;
    list->last = &list->head;
    list->compare = compare;
    list->print = print;
    list->free_item = free_item;
    return list;
}

void list_destroy(ListPtr list, bool free_items) {
    while (list_length(list) > 0) {
        void *item = list_del_index(list, 0);
        if (item && free_items && list->free_item) list->free_item(item);
    }
    free(list);
}

int list_length(ListPtr list) { return list ? list->length : -1; }

int list_find_element(ListPtr list, void *wanted) {
    int index = 0;
    for (Link *link = first_link(list); link; link = link->next, index++) {
        if (list->compare(link->item, wanted) == 0) return index;
    }
    return -1;
}

void *list_get_index(ListPtr list, int index) {
    return has_index(list, index) ? link_before(list, index)->next->item : NULL;
}

void *list_del_index(ListPtr list, int index) {
    if (!has_index(list, index)) return NULL;
    Link *before = link_before(list, index), *link = before->next;
    void *item = link->item;
    before->next = link->next;
    if (list->last == link) list->last = before;
    list->length--;
    free(link);
    return item;
}

bool list_append(ListPtr list, void *item) { return list_insert(list, list_length(list), item); }

bool list_insert(ListPtr list, int index, void *item) {
    if (index < 0 || index > list_length(list)) return false;
    Link *before = link_before(list, index), *link = malloc(sizeof *link);
    if (!link) return false;
    *link = (Link){item, before->next};
    before->next = link;
    if (list->last == before) list->last = link;
    list->length++;
    return true;
}

void list_print(ListPtr list) {
    if (list && list->print) list_apply(list, list->print);
}

void list_apply(ListPtr list, void (*action)(void *)) {
    for (Link *link = first_link(list); link; link = link->next) action(link->item);
}

/* An insertion sort that moves the items, and leaves the links in place. */
void list_sort(ListPtr list, bool ascending) {
    for (Link *unsorted = first_link(list); unsorted; unsorted = unsorted->next) {
        Link *place = first_link(list);
        for (; place != unsorted; place = place->next) {
            int order = list->compare(place->item, unsorted->item);
            if (ascending ? order > 0 : order < 0) break;
        }
        for (; place != unsorted; place = place->next) {
            void *moved = place->item;
            place->item = unsorted->item;
            unsorted->item = moved;
        }
    }
}
