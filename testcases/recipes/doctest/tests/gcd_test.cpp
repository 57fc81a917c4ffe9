#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

int gcd(int a, int b);

TEST_CASE("common factor") {
    CHECK(gcd(12, 18) == 6);
}

TEST_CASE("zero") {
    CHECK(gcd(7, 0) == 7);
}
