// The textbook solution that prog5 is timed against. It trusts its input.

#include <cstdlib>
#include <functional>
#include <iostream>
#include <queue>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

using Pair = std::pair<int, int>;

struct Maze {
    std::vector<Pair> points;
    std::vector<std::vector<int>> neighbours;
};

struct Search {
    int explored = 0;
    std::vector<int> previous;  // -1 until a node is reached
};

// Reads a heading and the pairs of numbers under it.
static std::vector<Pair> section() {
    std::string heading;
    std::cin.clear();
    std::getline(std::cin, heading);
    std::vector<Pair> pairs;
    for (int a, b; std::cin >> a >> b;) pairs.push_back({a, b});
    return pairs;
}

static Search bfs(const Maze &maze, int start, int end) {
    Search search{0, std::vector<int>(maze.points.size(), -1)};
    std::queue<int> frontier;
    search.previous[start] = start;
    for (frontier.push(start); !frontier.empty() && frontier.front() != end; frontier.pop()) {
        search.explored++;
        for (int next : maze.neighbours[frontier.front()]) {
            if (search.previous[next] != -1) continue;
            search.previous[next] = frontier.front();
            frontier.push(next);
        }
    }
    return search;
}

static Search astar(const Maze &maze, int start, int end) {
    const auto manhattan = [&](int node) {
        return std::abs(maze.points[node].first - maze.points[end].first) +
               std::abs(maze.points[node].second - maze.points[end].second);
    };
    Search search{0, std::vector<int>(maze.points.size(), -1)};
    std::vector<int> distance(maze.points.size());
    using Entry = std::tuple<int, int, int>;  // estimate, distance to go, node
    std::priority_queue<Entry, std::vector<Entry>, std::greater<Entry>> frontier;
    search.previous[start] = start;
    frontier.push({manhattan(start), manhattan(start), start});
    while (!frontier.empty()) {
        const auto [estimate, to_go, node] = frontier.top();
        frontier.pop();
        if (node == end) break;
        if (estimate - to_go > distance[node]) continue;
        search.explored++;
        for (int next : maze.neighbours[node]) {
            if (search.previous[next] != -1 && distance[next] <= distance[node] + 1) continue;
            search.previous[next] = node;
            distance[next] = distance[node] + 1;
            frontier.push({distance[next] + manhattan(next), manhattan(next), next});
        }
    }
    return search;
}

static void report(const Maze &maze, const Search &search, int start, int end) {
    if (search.previous[end] == -1) {
        std::cout << search.explored << " -1 0 0 0 0\n";
        return;
    }
    int left = 0, right = 0, up = 0, down = 0;
    for (int node = end; node != start; node = search.previous[node]) {
        const Pair from = maze.points[search.previous[node]], to = maze.points[node];
        left += to.first < from.first;
        right += to.first > from.first;
        up += to.second < from.second;
        down += to.second > from.second;
    }
    std::cout << search.explored << ' ' << left + right + up + down << ' ' << left << ' ' << right
              << ' ' << up << ' ' << down << '\n';
}

int main(int argc, char **argv) {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    const auto search = argc > 1 && std::string(argv[1]) == "astar" ? astar : bfs;

    Maze maze;
    maze.points = section();
    maze.neighbours.resize(maze.points.size());
    for (const auto &[a, b] : section()) {
        maze.neighbours[a].push_back(b);
        maze.neighbours[b].push_back(a);
    }
    for (const auto &[start, end] : section()) report(maze, search(maze, start, end), start, end);
}
