/* Spells the variables of a traced C or C++ program. runtime.c includes it. */

/* A variable with no value is filled with this byte. */
enum { UNSET = 0xa5, MOST_ITEMS = 8, LONGEST_TEXT = 24, MOST_WATCHED = 2000 };

static int is_unset(const unsigned char *bytes, unsigned long size) {
    while (size > 0 && bytes[size - 1] == UNSET) size--;
    return size == 0;
}

static char *spell_character(char *end, int character, int quote) {
    const char *escaped = character == '\n' ? "\\n" : character == '\t' ? "\\t" : NULL;
    if (escaped) return end + sprintf(end, "%s", escaped);
    if (character < ' ' || character > '~') return end + sprintf(end, "\\%o", character);
    return end + sprintf(end, character == quote || character == '\\' ? "\\%c" : "%c", character);
}

/* `kind` is 'f' for a float, 'c' for a character, 'b' for a bool, 'u' if unsigned, or else 'i'. */
static char *spell_item(char *end, const unsigned char *bytes, unsigned long size, int kind) {
    union { signed char c; short s; int i; long l; float f; double d; long double e; } value;
    long number;
    if (is_unset(bytes, size) || size > sizeof value) return end + sprintf(end, "?");
    memcpy(&value, bytes, size);
    if (kind == 'f' && size == sizeof(float)) return end + sprintf(end, "%.7g", value.f);
    if (kind == 'f') return end + sprintf(end, "%.15Lg", size == 8 ? value.d : value.e);
    number = size == 1 ? value.c : size == 2 ? value.s : size == 4 ? value.i : value.l;
    if (kind == 'b') return end + sprintf(end, number ? "true" : "false");
    if (kind == 'u') return end + sprintf(end, "%lu", number & (~0UL >> (64 - 8 * size)));
    if (kind != 'c' || number < 0 || number > '~') return end + sprintf(end, "%ld", number);
    *end++ = '\'';
    end = spell_character(end, (int) number, '\'');
    return end + sprintf(end, "'");
}

/* An array is shown as far as it has values, and a string up to its end. */
static char *spell_items(char *end, const unsigned char *bytes, unsigned long size, long count, int kind) {
    long place, is_text = kind == 'c' && size == 1, most = is_text ? +LONGEST_TEXT : +MOST_ITEMS;
    long shown = count < most + 1 ? count : most + 1;
    while (shown > 0 && is_unset(bytes + (shown - 1) * size, size)) shown--;
    if (shown == 0 && count > 0) return end + sprintf(end, "?");
    *end++ = is_text ? '"' : '[';
    for (place = 0; place < shown && place < most && !(is_text && bytes[place] == 0); place++) {
        if (!is_text) end = spell_item(end + sprintf(end, "%s", place ? ", " : ""), bytes + place * size, size, kind);
        else end = spell_character(end, bytes[place] == UNSET ? '?' : bytes[place], '"');
    }
    if (is_text) return end + sprintf(end, place < count && bytes[place] != 0 ? "\"..." : "\"");
    return end + sprintf(end, place < count ? ", ...]" : "]");
}

/* Counts and reports a step. It always returns 0, as the next two do. */
int pathgrade_step(int site) {
    pathgrade_at(site);
    if (steps <= MOST_WATCHED) event('s', site);
    return 0;
}

/* Reports a variable. `count` is -1 unless it has items. `before` only fixes the order of calls. */
int pathgrade_show(int before, const char *name, const void *place, unsigned long size, long count, int kind) {
    char text[600], *end;
    const unsigned char *bytes = (const unsigned char *) place;
    if (!has_events || steps > MOST_WATCHED) return before;
    end = text + sprintf(text, "\036v%.40s=", name);
    end = count < 0 ? spell_item(end, bytes, size, kind) : spell_items(end, bytes, size, count, kind);
    *end++ = '\037';
    if (write(1, text, end - text) < 0) _exit(1);
    return before;
}

int pathgrade_clear(const void *place, unsigned long size) {
    memset((void *) place, UNSET, size);
    return 0;
}
