#include "Dictionary.h"

#include <stdlib.h>
#include <string.h>

typedef struct Entry {
    struct Entry *next;
    void *value;
    char key[];
} Entry;

struct Dictionary {
    int slots;
    Entry *chains[];
};

/* The pointer to the key's entry, or to the NULL where that entry belongs. */
static Entry **place_of(Dictionary *dictionary, const char *key) {
    unsigned hash = 0;
    for (const char *c = key; *c; c++) hash = 31 * hash + (unsigned char)*c;
    Entry **place = &dictionary->chains[hash % dictionary->slots];
    while (*place && strcmp((*place)->key, key) != 0) place = &(*place)->next;
    return place;
}

Dictionary *dictionary_create(int slots) {
    if (slots < 1) return NULL;
    Dictionary *dictionary = calloc(1, sizeof *dictionary + slots * sizeof(Entry *));
    if (dictionary) dictionary->slots = slots;
    return dictionary;
}

void dictionary_destroy(Dictionary *dictionary, void (*free_value)(void *)) {
    if (!dictionary) return;
    for (int slot = 0; slot < dictionary->slots; slot++) {
        for (Entry *entry = dictionary->chains[slot], *next; entry; entry = next) {
            next = entry->next;
            if (free_value) free_value(entry->value);
            free(entry);
        }
    }
    free(dictionary);
}

bool dictionary_insert(Dictionary *dictionary, const char *key, void *value) {
    Entry **place = place_of(dictionary, key);
    if (*place) return false;
    Entry *entry = malloc(sizeof *entry + strlen(key) + 1);
    if (!entry) return false;
    entry->next = NULL;
    entry->value = value;
    strcpy(entry->key, key);
    *place = entry;
    return true;
}

void *dictionary_find(Dictionary *dictionary, const char *key) {
    Entry *entry = *place_of(dictionary, key);
    return entry ? entry->value : NULL;
}
