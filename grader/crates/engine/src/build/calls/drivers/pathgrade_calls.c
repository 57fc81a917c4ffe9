/* Makes one call, and reports what it did. engine/src/calls/typed/wire.rs describes the file that
 * it reads, and engine/src/calls/reply.rs the events.
 *
 * The suite's own flags compile it, so it has to be valid as C89 and as C++. It uses nothing from
 * string.h, because writing those functions is a common exercise. */
#include "pathgrade_calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __cplusplus
#include <cxxabi.h>
#include <iostream>
#include <stdexcept>
#include <typeinfo>
#endif

#pragma GCC diagnostic ignored "-Wformat"

enum { END, START, MAKE, CALL, SHOW, ADDRESS, FORGET };
enum { MOST_SLOTS = 100000, MOST_ARGUMENTS = 64, MOST_ITEMS = 200000, MOST_BYTES = 2000000 };

struct slot {
    void *value;
    pathgrade_action *spell, *drop;
    int is_set;
};
/* Its pointer also keeps the block from counting as the student's leak. */
struct block {
    const char *start;
    unsigned long size;
    long long columns;
};

/* It fills the room after a string, so that one with no end is noticed. No UTF-8 text has it. */
#define UNSET '\376'

int pathgrade_is_shown;
long long pathgrade_asked;
static FILE *call;
static struct slot slots[MOST_SLOTS];
static struct block *blocks;
static long block_count, block_room;
static char spelled[MOST_BYTES + 1];
static long length, items;
static const char *unreadable;

long long pathgrade_integer(void) {
    unsigned long long number = 0;
    if (fscanf(call, "%llu", &number) != 1) _exit(1);
    return (long long)number;
}

double pathgrade_real(void) {
    double number = 0;
    if (fscanf(call, "%lf", &number) != 1) _exit(1);
    return number;
}

void pathgrade_note_block(const void *at, long long count, unsigned long size, long long columns) {
    if (block_count == block_room) {
        block_room = 2 * block_room + 64;
        blocks = (struct block *)realloc(blocks, (size_t)block_room * sizeof *blocks);
    }
    blocks[block_count].start = (const char *)at;
    blocks[block_count].size = count < 0 ? 0 : (unsigned long)count * size;
    blocks[block_count++].columns = columns;
}

/* It has no spare byte, so that valgrind sees a read past its end. */
void *pathgrade_block(long long count, unsigned long size) {
    void *at = count < 0 ? NULL : calloc((size_t)count, size);
    pathgrade_note_block(at, count, size, 0);
    return at;
}

void pathgrade_string(void *field, const void *value, unsigned long size) {
    long long room = pathgrade_integer(), count = pathgrade_integer(), place;
    char *text = (char *)pathgrade_block(room, 1);
    for (place = 0; place < count; place++) text[place] = (char)pathgrade_integer();
    for (place = count + 1; place < room - 1; place++) text[place] = UNSET;
    if (field != value) *(char **)field = text;
    for (place = 0; field == value && place < count && place + 1 < (long long)size; place++) {
        ((char *)field)[place] = text[place];
    }
}

void pathgrade_room(void *field, const void *value, unsigned long size) {
    if (field != value) *(void **)field = pathgrade_block(1, size);
}

/* A new process's heap is all zeros, which would hide a `malloc` whose block is never set. */
static void use_heap(void) {
    enum { BYTES = 100000 };
    volatile char *block = (volatile char *)malloc(BYTES);
    long place;
    for (place = 0; block && place < BYTES; place++) block[place] = UNSET;
    free((void *)(unsigned long)block);
}

static struct block *block_of(const void *at) {
    long place;
    for (place = block_count - 1; place >= 0; place--) {
        unsigned long offset = (unsigned long)at - (unsigned long)blocks[place].start;
        if (offset <= blocks[place].size) return &blocks[place];
    }
    return NULL;
}

long long pathgrade_length(const void *at, unsigned long size, long long otherwise) {
    struct block *block = block_of(at);
    if (!block) return otherwise;
    return (long long)((block->size - (unsigned long)((const char *)at - block->start)) / size);
}

long long pathgrade_columns(const void *at) { return block_of(at) ? block_of(at)->columns : 0; }

void pathgrade_keep(int slot, const void *value, pathgrade_action *spell, pathgrade_action *drop) {
    slots[slot].value = (void *)(unsigned long)value;
    slots[slot].spell = spell;
    slots[slot].drop = drop;
    slots[slot].is_set = 1;
}

void pathgrade_unreadable(const char *why) { unreadable = why; }

int pathgrade_put(const char *text) {
    items += *text == ',';
    while (*text && length < MOST_BYTES) spelled[length++] = *text++;
    if (length == MOST_BYTES || items > MOST_ITEMS) unreadable = "is endless or too large";
    return !unreadable;
}

void pathgrade_text(const char *text, long long most, int ends_at_zero) {
    long long place;
    pathgrade_put(text ? "\"" : "None");
    for (place = 0; text && place != most && !(ends_at_zero && !text[place]); place++) {
        char one[8];
        unsigned char byte = (unsigned char)text[place];
        if (most < 0 && text[place] == UNSET && text[place + 1] == UNSET) {
            if (pathgrade_asked < 0 || place < pathgrade_asked) unreadable = "is a string with no zero at its end";
            break;
        }
        sprintf(one, byte < ' ' || byte == '"' || byte == '\\' || byte == ',' ? "\\x%02x" : "%c", byte);
        if (!pathgrade_put(one)) return;
    }
    pathgrade_put(text ? "\"" : "");
}

void pathgrade_signed(long long number) {
    char text[32];
    sprintf(text, "%lld", number);
    pathgrade_put(text);
}

void pathgrade_unsigned(unsigned long long number) {
    char text[32];
    sprintf(text, "%llu", number);
    pathgrade_put(text);
}

static void put_real(double number, int digits) {
    char text[64];
    sprintf(text, "float(\"%.*g\")", digits, number);
    pathgrade_put(text);
}

void pathgrade_float(float number) { put_real((double)number, 7); }

void pathgrade_double(double number) { put_real(number, 17); }

static void begin_value(void) {
    length = items = 0;
    unreadable = NULL;
}

static void emit(const char *word, int place) {
#ifdef __cplusplus
    std::cout.flush();
#endif
    spelled[length] = '\0';
    printf("\035pathgrade %s ", word);
    if (place >= 0) printf("(%d, ", place);
    printf(unreadable ? "unreadable(\"%s\")" : "%s", unreadable ? unreadable : spelled);
    printf(place >= 0 ? ")\n" : "\n");
    fflush(stdout);
    begin_value();
}

void pathgrade_stop(const char *word, const char *payload) {
    begin_value();
    pathgrade_put(payload);
    emit(word, -1);
    _exit(0);
}

/* Spells a slot's value, and returns a hash of that. */
static unsigned long spell(int slot) {
    unsigned long hash = 5381;
    long place;
    begin_value();
    slots[slot].spell(slots[slot].value);
    for (place = 0; place < length; place++) hash = hash * 1000003 + (unsigned char)spelled[place];
    return hash;
}

#ifdef __cplusplus
void *operator new(size_t size, pathgrade_unset) {
    volatile char *at = static_cast<char *>(::operator new(size));
    while (size > 0) at[--size] = UNSET;
    return const_cast<char *>(at);
}

void operator delete(void *at, pathgrade_unset) { ::operator delete(at); }

static void report(const char *kind, const char *message) {
    int status = 0;
    char *name = abi::__cxa_demangle(abi::__cxa_current_exception_type()->name(), NULL, NULL, &status);
    begin_value();
    pathgrade_put("([");
    pathgrade_text(name ? name : kind, 200, 1);
    pathgrade_put(", ");
    pathgrade_text(kind, 200, 1);
    pathgrade_put("], ");
    pathgrade_text(message, 300, 1);
    pathgrade_put(", \"\", 0)");
    emit("raises", -1);
    free(name);
}

#define CATCH(kind) catch (const std::kind &error) { report("std::" #kind, error.what()); }

/* Returns whether the routine returned. */
static int attempt(int routine, int slot, void **arguments) {
    try {
        pathgrade_routines[routine](-1, slot, arguments);
        return 1;
    }
    CATCH(out_of_range) CATCH(invalid_argument) CATCH(domain_error) CATCH(length_error)
    CATCH(logic_error) CATCH(overflow_error) CATCH(underflow_error) CATCH(range_error)
    CATCH(runtime_error) CATCH(bad_alloc) CATCH(exception)
    catch (...) { report("", ""); }
    return 0;
}
#else
static int attempt(int routine, int slot, void **arguments) {
    pathgrade_routines[routine](-1, slot, arguments);
    return 1;
}
#endif

static int next(void) { return (int)pathgrade_integer(); }

/* Returns whether the rest of the statement can run. */
static int make_call(int can_run) {
    void *arguments[MOST_ARGUMENTS];
    unsigned long before[MOST_ARGUMENTS];
    int places[MOST_ARGUMENTS], watched[MOST_ARGUMENTS];
    int routine = next(), result = next(), is_shown = next(), count = next(), at;
    for (at = 0; at < count; at++) {
        struct slot *slot = &slots[next()];
        arguments[at] = slot->value;
        can_run = can_run && slot->is_set;
    }
    count = next();
    for (at = 0; at < count; at++) {
        places[at] = next();
        watched[at] = next();
        before[at] = can_run ? spell(watched[at]) : 0;
        if (unreadable) {
            places[at] = -1;
            begin_value();
            emit("unwatched", -1);
        }
    }
    begin_value();
    pathgrade_is_shown = is_shown;
    if (!can_run || !attempt(routine, result, arguments)) return 0;
    if (is_shown) emit("returns", -1);
    for (at = 0; at < count; at++) {
        if (places[at] >= 0 && spell(watched[at]) != before[at]) emit("changes", places[at]);
    }
    return 1;
}

int main(void) {
    int operation, slot, can_run = 1;
    use_heap();
    call = fopen(".calls/call", "r");
    while (call && (operation = next()) != END) {
        begin_value();
        if (operation == START) {
            emit("start", -1);
            pathgrade_asked = pathgrade_integer();
            can_run = 1;
        } else if (operation == MAKE) {
            int routine = next(), place = next();
            pathgrade_routines[routine](place, next(), NULL);
        } else if (operation == CALL) {
            can_run = make_call(can_run);
        } else if (operation == ADDRESS) {
            void **pointer = (void **)pathgrade_block(1, sizeof(void *));
            pathgrade_keep(next(), pointer, NULL, NULL);
            *pointer = slots[next()].value;
        } else if (operation == FORGET) {
            slots[next()].value = NULL;
        } else if (slots[slot = next()].is_set && can_run) {
            spell(slot);
            emit("returns", -1);
        }
    }
    for (slot = MOST_SLOTS - 1; slot >= 0; slot--) {
        if (slots[slot].drop) slots[slot].drop(slots[slot].value);
    }
    begin_value();
    emit("end", -1);
    return call ? fclose(call) : 1;
}
