/* A hash table of pairs. It copies neither the pairs nor what they point to. */
#ifndef DICT_HEADER
#define DICT_HEADER

#include <stdbool.h>

typedef struct {
    void *key;
    void *value;
} KVPair;

typedef struct Dictionary Dictionary;

/* A new pair from malloc, or NULL when memory runs out. */
KVPair *kvpair_create(void *key, void *value);

/* An empty table, or NULL on failure. It is fastest with about one slot for each key.
 * `hash` is given a key. The other three are given pairs, and `compare` returns 0 for equal keys. */
Dictionary *dictionary_create(int slots, unsigned long (*hash)(void *), int (*compare)(void *, void *),
                              void (*print)(void *), void (*free_pair)(void *));

/* Frees the table, and also its pairs if free_pairs is true. */
void dictionary_destroy(Dictionary *dictionary, bool free_pairs);

/* False when the key is already there, or memory runs out. */
bool dictionary_insert(Dictionary *dictionary, KVPair *pair);

/* Takes out the key's pair and returns it, or returns NULL when the key is absent. */
KVPair *dictionary_delete(Dictionary *dictionary, void *key);

/* The key's pair, or NULL when the key is absent. */
KVPair *dictionary_find(Dictionary *dictionary, void *key);

int dictionary_size(Dictionary *dictionary);

/* Passes each pair to the table's `print`. */
void dictionary_print(Dictionary *dictionary);

#endif
