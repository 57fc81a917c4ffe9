// Stores a weight for every pair of cells, which no large map leaves room for.
#include <cstdio>
#include <cstdlib>
#include <vector>

static int number() {
    int value = 0;
    if (std::scanf("%d", &value) != 1) std::exit(1);
    return value;
}

static unsigned char letter() {
    unsigned char value = 0;
    std::scanf(" %c", &value);
    return value;
}

int main() {
    int weights[256] = {};
    for (int k = number(); k > 0; k--) {
        int *weight = &weights[letter()];
        *weight = number();
    }
    const long h = number(), w = number(), n = h * w;
    int *storage = static_cast<int *>(std::calloc(n * n, sizeof(int)));
    if (!storage) std::abort();
    for (long u = 0; u < n; u++) {
        int weight = weights[letter()], *edges = &storage[u * n];
        if (u >= w) edges[u - w] = weight;
        if (u + w < n) edges[u + w] = weight;
        if (u % w != 0) edges[u - 1] = weight;
        if ((u + 1) % w != 0) edges[u + 1] = weight;
    }
    long ends[2];
    for (long &end : ends) {
        end = number() * w;
        end += number();
    }

    const int far = 2000000000;
    std::vector<int> distances(n, far), links(n, -1), marks(n), route;
    int *distance = distances.data(), *marked = marks.data();
    distance[ends[0]] = 0;
    for (long u = ends[0]; u != ends[1];) {
        marked[u] = 1;
        const int *edges = &storage[u * n];
        long closest = ends[1];
        for (long v = 0; v < n; v++) {
            if (marked[v]) continue;
            if (edges[v] && distance[u] + edges[v] < distance[v]) {
                distance[v] = distance[u] + edges[v];
                links[v] = u;
            }
            if (distance[v] < distance[closest]) closest = v;
        }
        u = closest;
    }
    std::printf("%d\n", distance[ends[1]]);
    for (int u = ends[1]; u >= 0; u = links[u]) route.push_back(u);
    for (; !route.empty(); route.pop_back())
        std::printf("%ld %ld\n", route.back() / w, route.back() % w);
    std::free(storage);
}
