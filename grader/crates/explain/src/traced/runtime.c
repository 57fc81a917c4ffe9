/* The runtime of a traced C or C++ program. events.rs describes what it writes.
 * The student's own flags compile it, so it has to be valid as C89 and as C++. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SITES = 1 << 18, MOST_PRINTS = 20000, MOST_TESTS = 2000, OUT_OF_STEPS = 113 };

int pathgrade_edit;
static long most_steps, steps, prints, tests;
static int has_events, unset_site, first_value, flipped_site;
static char is_reached[MOST_SITES];

static int setting(const char *name) {
    const char *value = getenv(name);
    return value ? atoi(value) : 0;
}

static void event(char letter, int site) {
    char text[16];
    if (has_events && write(1, text, sprintf(text, "\036%c%d\037", letter, site)) < 0) _exit(1);
}

/* Counts one step. It always returns 0. */
int pathgrade_at(int site) {
    if (steps++ == 0) {
        pathgrade_edit = setting("PATHGRADE_EDIT");
        most_steps = setting("PATHGRADE_STEPS");
        has_events = setting("PATHGRADE_EVENTS");
        unset_site = setting("PATHGRADE_UNSET");
        first_value = setting("PATHGRADE_VALUE");
        flipped_site = setting("PATHGRADE_FLIP");
    }
    if (steps == most_steps) {
        if (!has_events) _exit(OUT_OF_STEPS);
        memset(is_reached, 0, sizeof is_reached);
        event('w', 0);
    } else if (steps == 2 * most_steps) {
        event('x', 0);
        _exit(OUT_OF_STEPS);
    }
    if (has_events && site < MOST_SITES && !is_reached[site]) {
        is_reached[site] = 1;
        event('r', site);
    }
    return 0;
}

/* The first value of a variable that is declared without one. */
int pathgrade_first_value(int site) {
    pathgrade_at(site);
    return site == unset_site ? first_value : 0;
}

/* Reports the first read of the chosen variable that finds its first value still there. */
void pathgrade_read(int declaration, int line, double value) {
    static int is_reported;
    if (declaration == unset_site && value == first_value && !is_reported) {
        is_reported = 1;
        event('u', line);
    }
}

/* Reports a condition, and gives its opposite if it is the chosen one. */
int pathgrade_test(int site, int value) {
    if (site == flipped_site) value = !value;
    if (tests++ < MOST_TESTS) event(value ? 't' : 'f', site);
    return value;
}

/* Marks the start of what a site prints, or with 0 its end. */
void pathgrade_print(int site) {
    if (has_events && prints++ < MOST_PRINTS) {
        fflush(stdout);
        event('p', site);
    }
}

#include "runtime_watch.h"
