#include <limits.h>
#include <stdio.h>

int main(void) {
    int count, number, first = INT_MIN, second = INT_MIN;
    if (scanf("%d", &count) != 1) return 1;
    while (count-- > 0 && scanf("%d", &number) == 1) {
        if (number > first) {
            second = first;
            first = number;
        } else if (number > second) {
            second = number;
        }
    }
    printf("%d\n", second);
    return 0;
}
