// Fills in a table row by row, as if every path went only right and down.
#include <cstdio>

static long long weight[256], leave[1000][1000], table[1000][1000];
static bool fromAbove[1000][1000];
static int top, left;

static void trace(int i, int j) {
    if (i > top || j > left) trace(i - fromAbove[i][j], j - !fromAbove[i][j]);
    std::printf("%d %d\n", i, j);
}

int main() {
    int n, m, bottom, right;
    unsigned char letter;
    for (std::scanf("%d", &n); n--;) {
        std::scanf(" %c", &letter);
        std::scanf("%lld", &weight[letter]);
    }
    if (std::scanf("%d %d", &n, &m) != 2 || n > 1000 || m > 1000) return 1;
    for (int k = 0; k < n * m && std::scanf(" %c", &letter) == 1; k++)
        leave[k / m][k % m] = weight[letter];
    if (std::scanf("%d %d %d %d", &top, &left, &bottom, &right) != 4) return 1;
    if (bottom < top || right < left) return 1;

    for (int i = top; i <= bottom; i++) {
        for (int j = left + (i == top); j <= right; j++) {
            long long above = i > top ? table[i - 1][j] + leave[i - 1][j] : 1LL << 62;
            long long beside = j > left ? table[i][j - 1] + leave[i][j - 1] : 1LL << 62;
            fromAbove[i][j] = above <= beside;
            table[i][j] = fromAbove[i][j] ? above : beside;
        }
    }
    std::printf("%lld\n", table[bottom][right]);
    trace(bottom, right);
}
