#include "unit.h"

UNIT_STUDENT int add(int, int);

static void positive(void) {
    UNIT_CALL(add, "%d, %d", 1, 2);
    unit_expect_int(add(1, 2), 3, "1 and 2 make 3");
}

static void negative(void) {
    UNIT_CALL(add, "%d, %d", 5, -7);
    unit_expect_int(add(5, -7), -2, "the sign counts");
}

UNIT_MAIN({"positive", positive}, {"negative", negative})
