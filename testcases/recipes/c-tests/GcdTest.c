#include <stdio.h>

int gcd(int a, int b);

static void check(const char *name, int found, int expected) {
    printf("Test %s: %s\n", name, found == expected ? "PASSED" : "FAILED");
}

int main(void) {
    check("common_factor", gcd(12, 18), 6);
    check("zero", gcd(7, 0), 7);
    return 0;
}
