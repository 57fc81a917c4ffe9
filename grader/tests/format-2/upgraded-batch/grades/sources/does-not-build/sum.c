#include <stdio.h>

int main(void) {
    long sum = 0;
    long n;
    while (scanf("%ld", &n) == 1) sum += undeclared;
    printf("%ld\n", (long)sum);
}
