/* A hash table from strings to pointers. It copies the keys, but not the values. */
#ifndef DICTIONARY_H
#define DICTIONARY_H

#include <stdbool.h>

typedef struct Dictionary Dictionary;

/* An empty table, or NULL on failure. It is fastest with about one slot for each key. */
Dictionary *dictionary_create(int slots);

/* Frees the table, passing each value to free_value unless that is NULL. */
void dictionary_destroy(Dictionary *dictionary, void (*free_value)(void *));

/* False when the key is already there, or memory runs out. */
bool dictionary_insert(Dictionary *dictionary, const char *key, void *value);

/* The key's value, or NULL when the key is absent. */
void *dictionary_find(Dictionary *dictionary, const char *key);

#endif
