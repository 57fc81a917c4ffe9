#pragma once
#include <vector>

// A map's costs, row by row.
struct Terrain {
    int height, width;
    std::vector<long long> price;
};

Terrain scanTerrain();
int scanIndex(const Terrain &terrain);
