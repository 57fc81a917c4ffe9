#include <stdio.h>
#include <stdlib.h>

int add(int a, int b) {
    return a + abs(b);
}
