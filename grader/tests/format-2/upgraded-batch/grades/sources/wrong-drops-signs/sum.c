#include <stdio.h>

int main(void) {
    long sum = 0;
    long n;
    while (scanf("%ld", &n) == 1) sum += n < 0 ? -n : n;
    printf("%ld\n", (long)sum);
}
