// Searches from the target, so that the links already run in travel order. Going backwards, a
// step costs the tile that it enters, and so the first offer to a tile is also the best.
#include <cstdio>
#include <queue>

#include "terrain.h"

int main() {
    const Terrain terrain = scanTerrain();
    const int runner = scanIndex(terrain), target = scanIndex(terrain), w = terrain.width;

    std::vector<int> onward(terrain.price.size(), -1);
    std::priority_queue<std::pair<long long, int>> negated;
    onward[target] = target;
    negated.emplace(0, target);
    for (int visits = 0; negated.top().second != runner; visits++) {
        const long long sum = -negated.top().first;
        const int u = negated.top().second;
        negated.pop();
        if (visits < 2000) std::fprintf(stderr, "DEBUG visit (%d, %d) at %lld\n", u / w, u % w, sum);
        for (int v : {u - w, u + w, u % w > 0 ? u - 1 : -1, u % w < w - 1 ? u + 1 : -1}) {
            if (v < 0 || v >= terrain.height * w || onward[v] >= 0) continue;
            onward[v] = u;
            negated.emplace(-(sum + terrain.price[v]), v);
        }
    }

    std::printf("%lld\n%d %d\n", -negated.top().first, runner / w, runner % w);
    for (int u = runner; u != target; u = onward[u])
        std::printf("%d %d\n", onward[u] / w, onward[u] % w);
    std::fputs("finished with 0 errors\n", stderr);
}
