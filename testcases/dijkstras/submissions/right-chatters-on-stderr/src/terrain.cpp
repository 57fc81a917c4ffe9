#include "terrain.h"

#include <cstdio>
#include <cstring>

struct Kind {
    char label[40];
    long long price;
};

Terrain scanTerrain() {
    int count = 0;
    std::scanf("%d", &count);
    std::vector<Kind> kinds(count);
    for (Kind &kind : kinds) {
        std::scanf("%39s%lld", kind.label, &kind.price);
        std::fprintf(stderr, "tile %s costs %lld\n", kind.label, kind.price);
    }
    Terrain terrain;
    std::scanf("%d%d", &terrain.height, &terrain.width);
    char label[40];
    for (int left = terrain.height * terrain.width; left > 0; left--) {
        std::scanf("%39s", label);
        for (const Kind &kind : kinds)
            if (!std::strcmp(kind.label, label)) terrain.price.push_back(kind.price);
    }
    return terrain;
}

int scanIndex(const Terrain &terrain) {
    int y = 0, x = 0;
    std::scanf("%d%d", &y, &x);
    return y * terrain.width + x;
}
