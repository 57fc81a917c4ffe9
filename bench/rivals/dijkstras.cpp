// The textbook solution that dijkstras is timed against. It trusts its input.

#include <array>
#include <functional>
#include <iostream>
#include <limits>
#include <queue>
#include <utility>
#include <vector>

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);

    int tiles;
    std::cin >> tiles;
    std::array<int, 256> cost_of{};
    for (int i = 0; i < tiles; i++) {
        unsigned char name;
        std::cin >> name;
        std::cin >> cost_of[name];
    }

    int rows, cols;
    std::cin >> rows >> cols;
    std::vector<int> cost(rows * cols);
    for (int &cell : cost) {
        unsigned char name;
        std::cin >> name;
        cell = cost_of[name];
    }

    int start_row, start_col, end_row, end_col;
    std::cin >> start_row >> start_col >> end_row >> end_col;
    const int start = start_row * cols + start_col;
    const int end = end_row * cols + end_col;

    std::vector<int> distance(cost.size(), std::numeric_limits<int>::max());
    std::vector<int> previous(cost.size(), -1);
    using Entry = std::pair<int, int>;  // distance, cell
    std::priority_queue<Entry, std::vector<Entry>, std::greater<Entry>> frontier;
    distance[start] = 0;
    frontier.push({0, start});

    while (!frontier.empty()) {
        const auto [so_far, cell] = frontier.top();
        frontier.pop();
        if (cell == end) break;
        if (so_far > distance[cell]) continue;

        const int onward = so_far + cost[cell];
        const auto relax = [&, from = cell](int next) {
            if (onward < distance[next]) {
                distance[next] = onward;
                previous[next] = from;
                frontier.push({onward, next});
            }
        };
        const int row = cell / cols, col = cell % cols;
        if (row > 0) relax(cell - cols);
        if (col > 0) relax(cell - 1);
        if (col + 1 < cols) relax(cell + 1);
        if (row + 1 < rows) relax(cell + cols);
    }

    std::vector<int> path;
    for (int cell = end; cell != -1; cell = previous[cell]) path.push_back(cell);
    std::cout << distance[end] << '\n';
    for (auto cell = path.rbegin(); cell != path.rend(); ++cell) {
        std::cout << *cell / cols << ' ' << *cell % cols << '\n';
    }
}
