/* Compares an output with the answer file as the Kattis problem package format's default output
   validator does. Usage: default_validator INPUT ANSWER FEEDBACK/ [FLAG...] < OUTPUT */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FAULT = 1, ACCEPTED = 42, WRONG = 43, SHOWN = 60 };

/* A word, or a run of white space. It is empty at the end of the file. */
struct piece {
    char *text;
    size_t length;
    size_t room;
};

static int is_case_sensitive, is_space_sensitive;
/* A tolerance that is not set is negative. */
static double absolute = -1, relative = -1;

static void read_piece(FILE *file, struct piece *piece, int wants_space) {
    piece->length = 0;
    for (;;) {
        int next = getc(file);
        if (piece->length == piece->room) {
            piece->room = 2 * piece->room + 64;
            piece->text = realloc(piece->text, piece->room);
            if (!piece->text) exit(FAULT);
        }
        if (next == EOF || (isspace(next) != 0) != wants_space) {
            ungetc(next, file);
            piece->text[piece->length] = '\0';
            return;
        }
        piece->text[piece->length++] = (char)next;
    }
}

static int is_same(const struct piece *found, const struct piece *wanted) {
    if (found->length != wanted->length) return 0;
    for (size_t i = 0; i < found->length; i++) {
        unsigned char one = found->text[i], other = wanted->text[i];
        if (is_case_sensitive ? one != other : tolower(one) != tolower(other)) return 0;
    }
    return 1;
}

/* Only decimal numbers count, and strtod also reads "nan" and "0x1p3". */
static int read_number(const struct piece *word, double *number) {
    char *end;
    if (word->length == 0 || strspn(word->text, "0123456789+-.eE") != word->length) return 0;
    *number = strtod(word->text, &end);
    return *end == '\0' && isfinite(*number);
}

static int words_agree(const struct piece *found, const struct piece *wanted) {
    double given, right;
    if ((absolute < 0 && relative < 0) || !read_number(wanted, &right)) {
        return is_same(found, wanted);
    }
    if (!read_number(found, &given)) return 0;
    double error = fabs(given - right);
    return error <= absolute || (relative >= 0 && error <= relative * fabs(right));
}

static void read_flags(char **flag) {
    for (; *flag; flag++) {
        if (!strcmp(*flag, "case_sensitive")) {
            is_case_sensitive = 1;
        } else if (!strcmp(*flag, "space_change_sensitive")) {
            is_space_sensitive = 1;
        } else if (flag[1] && !strcmp(*flag, "float_absolute_tolerance")) {
            absolute = atof(*++flag);
        } else if (flag[1] && !strcmp(*flag, "float_relative_tolerance")) {
            relative = atof(*++flag);
        } else if (flag[1] && !strcmp(*flag, "float_tolerance")) {
            absolute = relative = atof(*++flag);
        } else {
            fprintf(stderr, "it does not know the flag %s\n", *flag);
            exit(FAULT);
        }
    }
}

/* The start of the text to show, so that the first difference between two long words is in it. */
static size_t shown_from(const struct piece *found, const struct piece *wanted) {
    size_t same = 0;
    while (found->text[same] && found->text[same] == wanted->text[same]) same++;
    return same < SHOWN ? 0 : same - SHOWN / 2;
}

static int compare(FILE *answer, FILE *message) {
    static struct piece found, wanted;
    for (long line = 1;;) {
        read_piece(stdin, &found, 1);
        read_piece(answer, &wanted, 1);
        if (is_space_sensitive && !is_same(&found, &wanted)) {
            fprintf(message, "the spaces or line ends differ on line %ld", line);
            return WRONG;
        }
        for (size_t i = 0; i < found.length; i++) line += found.text[i] == '\n';
        read_piece(stdin, &found, 0);
        read_piece(answer, &wanted, 0);
        if (words_agree(&found, &wanted)) {
            if (wanted.length == 0) return ACCEPTED;
            continue;
        }
        size_t from = shown_from(&found, &wanted);
        if (found.length == 0) {
            fprintf(message, "the output ends where \"%.*s\" should be", SHOWN, wanted.text);
        } else if (wanted.length == 0) {
            fprintf(message, "line %ld has extra text: \"%.*s\"", line, SHOWN, found.text);
        } else {
            fprintf(message, "line %ld has \"%.*s\" where \"%.*s\" should be", line, SHOWN,
                    found.text + from, SHOWN, wanted.text + from);
        }
        return WRONG;
    }
}

int main(int argc, char **argv) {
    char path[4096];
    if (argc < 4) return FAULT;
    read_flags(argv + 4);
    snprintf(path, sizeof path, "%s/teammessage.txt", argv[3]);
    FILE *answer = fopen(argv[2], "rb"), *message = fopen(path, "w");
    return answer && message ? compare(answer, message) : FAULT;
}
