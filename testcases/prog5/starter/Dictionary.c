#include "Dictionary.h"

#include <stdlib.h>

typedef struct Entry {
    struct Entry *next;
    KVPair *pair;
} Entry;

struct Dictionary {
    int slots, size;
    unsigned long (*hash)(void *);
    int (*compare)(void *, void *);
    void (*print)(void *);
    void (*free_pair)(void *);
    Entry *chains[];
};

/* The pointer to the entry with this pair's key, or to the NULL where that entry belongs. */
static Entry **place_of(Dictionary *dictionary, KVPair *pair) {
    Entry **place = &dictionary->chains[dictionary->hash(pair->key) % dictionary->slots];
    while (*place && dictionary->compare((*place)->pair, pair) != 0) place = &(*place)->next;
    return place;
}

KVPair *kvpair_create(void *key, void *value) {
    KVPair *pair = malloc(sizeof *pair);
    if (pair) *pair = (KVPair){key, value};
    return pair;
}

Dictionary *dictionary_create(int slots, unsigned long (*hash)(void *), int (*compare)(void *, void *),
                              void (*print)(void *), void (*free_pair)(void *)) {
    if (slots < 0) return NULL;
    if (slots == 0) slots = 1;
    Dictionary *dictionary = calloc(1, sizeof *dictionary + slots * sizeof(Entry *));
    if (dictionary) *dictionary = (Dictionary){slots, 0, hash, compare, print, free_pair};
    return dictionary;
}

void dictionary_destroy(Dictionary *dictionary, bool free_pairs) {
    if (!dictionary) return;
    for (int slot = 0; slot < dictionary->slots; slot++) {
        for (Entry *entry = dictionary->chains[slot], *next; entry; entry = next) {
            next = entry->next;
            if (free_pairs && dictionary->free_pair) dictionary->free_pair(entry->pair);
            free(entry);
        }
    }
    free(dictionary);
}

bool dictionary_insert(Dictionary *dictionary, KVPair *pair) {
    Entry **place = place_of(dictionary, pair);
    if (*place) return false;
    Entry *entry = malloc(sizeof *entry);
    if (!entry) return false;
    *entry = (Entry){NULL, pair};
    *place = entry;
    dictionary->size++;
    return true;
}

KVPair *dictionary_delete(Dictionary *dictionary, void *key) {
    Entry **place = place_of(dictionary, &(KVPair){key, NULL});
    Entry *entry = *place;
    if (!entry) return NULL;
    KVPair *pair = entry->pair;
    *place = entry->next;
    free(entry);
    dictionary->size--;
    return pair;
}

KVPair *dictionary_find(Dictionary *dictionary, void *key) {
    Entry *entry = *place_of(dictionary, &(KVPair){key, NULL});
    return entry ? entry->pair : NULL;
}

int dictionary_size(Dictionary *dictionary) { return dictionary->size; }

void dictionary_print(Dictionary *dictionary) {
    if (!dictionary->print) return;
    for (int slot = 0; slot < dictionary->slots; slot++) {
        for (Entry *entry = dictionary->chains[slot]; entry; entry = entry->next) {
            dictionary->print(entry->pair);
        }
    }
}
