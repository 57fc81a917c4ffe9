/* What the code that is written for each function shares with pathgrade_calls.c.
 * It includes nothing, so that a student may use any name that their own includes leave free. */
#ifndef PATHGRADE_CALLS_H
#define PATHGRADE_CALLS_H

#pragma GCC diagnostic ignored "-Wlong-long"

typedef void pathgrade_action(void *value);
/* Makes the argument at `place` in `slot`. With -1, makes the call, whose result goes there. */
typedef void pathgrade_routine(int place, int slot, void **arguments);
extern pathgrade_routine *const pathgrade_routines[];

/* Reading the call. */
long long pathgrade_integer(void);
double pathgrade_real(void);
void *pathgrade_block(long long count, unsigned long size);
/* A field may be an array in the reference and a pointer in the student's struct, or the reverse.
 * Each gets the field's address and its value, which are the same only for an array. */
void pathgrade_string(void *field, const void *value, unsigned long size);
void pathgrade_room(void *field, const void *value, unsigned long size);
void pathgrade_keep(int slot, const void *value, pathgrade_action *spell, pathgrade_action *drop);

/* The items from `at` to the end of its block, or `otherwise` if it is in none. */
long long pathgrade_length(const void *at, unsigned long size, long long otherwise);
void pathgrade_note_block(const void *at, long long count, unsigned long size, long long columns);
long long pathgrade_columns(const void *at);

/* Spelling a value. `pathgrade_put` returns whether there is room for more. */
int pathgrade_put(const char *text);
void pathgrade_text(const char *text, long long most, int ends_at_zero);
void pathgrade_signed(long long number);
void pathgrade_unsigned(unsigned long long number);
void pathgrade_float(float number);
void pathgrade_double(double number);
void pathgrade_unreadable(const char *why);
extern int pathgrade_is_shown;
/* How many items the statement takes of its value. -1 if it takes the whole. */
extern long long pathgrade_asked;

/* Reports an event, and ends the call. */
void pathgrade_stop(const char *word, const char *payload) __attribute__((noreturn));

#ifdef __cplusplus
template <class T> void pathgrade_number(T number) { pathgrade_signed(static_cast<long long>(number)); }
inline void pathgrade_number(unsigned long number) { pathgrade_unsigned(number); }
inline void pathgrade_number(unsigned long long number) { pathgrade_unsigned(number); }
inline void pathgrade_number(float number) { pathgrade_float(number); }
inline void pathgrade_number(double number) { pathgrade_double(number); }
inline void pathgrade_number(long double number) { pathgrade_double(static_cast<double>(number)); }
template <class T> void pathgrade_delete(void *value) { delete static_cast<T *>(value); }

#if __cplusplus >= 201103L
/* A struct of zeros. The student may have given it a constructor that needs its fields. */
template <class T, class... F> auto pathgrade_zero(int, const F &...) -> decltype(T()) { return T(); }
template <class T, class... F> T pathgrade_zero(long, const F &...fields) { return T{fields...}; }
#endif

/* Makes an object as `T it;` would on a used stack, so that a field that is never set shows. */
struct pathgrade_unset {};
void *operator new(__SIZE_TYPE__ size, pathgrade_unset);
void operator delete(void *at, pathgrade_unset);

/* As `void *` in C: where `const` stands in a pointer to pointers is the student's choice. */
struct pathgrade_pointer {
    void *at;
    explicit pathgrade_pointer(void *address) : at(address) {}
    template <class T> operator T *() const { return static_cast<T *>(at); }
};
#else
#define pathgrade_number(number)                                                                  \
    __extension__ _Generic((number), unsigned long: pathgrade_unsigned,                           \
        unsigned long long: pathgrade_unsigned, float: pathgrade_float, double: pathgrade_double, \
        long double: pathgrade_double, default: pathgrade_signed)(number)
#define pathgrade_pointer(at) ((void *)(at))
#endif

#endif
