// Keeps everything in ordered maps, and finds the distance to every position.
#include <iostream>
#include <map>
#include <set>
#include <string>
using namespace std;

using Position = pair<int, int>;
using Graph = map<Position, map<Position, long long>>;

static Graph read_graph() {
    size_t legend_size;
    cin >> legend_size;
    map<string, long long> legend;
    string word;
    while (legend.size() < legend_size && cin >> word) cin >> legend[word];

    Position size;
    cin >> size.first >> size.second;
    Graph graph;
    for (int y = 0; y < size.first; y++) {
        for (int x = 0; x < size.second; x++) {
            cin >> word;
            auto &edges = graph[{y, x}];
            if (x > 0) edges[{y, x - 1}] = legend[word];
            if (y > 0) edges[{y - 1, x}] = legend[word];
            if (x < size.second - 1) edges[{y, x + 1}] = legend[word];
            if (y < size.first - 1) edges[{y + 1, x}] = legend[word];
        }
    }
    return graph;
}

int main() {
    Graph graph = read_graph();
    Position source, target;
    cin >> source.first >> source.second >> target.first >> target.second;

    map<Position, long long> best = {{source, 0}};
    map<Position, Position> parent;
    set<pair<long long, Position>> open = {{0, source}};
    while (!open.empty()) {
        auto nearest = *open.begin();
        open.erase(open.begin());
        for (auto edge : graph[nearest.second]) {
            long long offer = nearest.first + edge.second;
            auto known = best.insert({edge.first, offer});
            if (!known.second && known.first->second <= offer) continue;
            known.first->second = offer;
            parent[edge.first] = nearest.second;
            open.insert({offer, edge.first});
        }
    }

    string route;
    for (Position at = target;; at = parent[at]) {
        route = to_string(at.first) + " " + to_string(at.second) + "\n" + route;
        if (at == source) break;
    }
    cout << best[target] << "\n" << route;
}
