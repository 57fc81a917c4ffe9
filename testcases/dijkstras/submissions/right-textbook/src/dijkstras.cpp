// Path finding: Dijkstra's algorithm on a tile map, with a binary heap.
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <queue>
#include <string>
#include <vector>
using namespace std;

typedef long long Cost;
typedef pair<Cost, int> Entry;  // distance from the start, cell

int main() {
    int tile_count;
    cin >> tile_count;
    map<string, Cost> tile_cost;
    string name;
    for (int i = 0; i < tile_count; i++) {
        cin >> name;
        cin >> tile_cost[name];
    }

    int rows, cols;
    cin >> rows >> cols;
    vector<Cost> cost(rows * cols);
    for (Cost &cell : cost) {
        cin >> name;
        cell = tile_cost.at(name);
    }

    int start_row, start_col, end_row, end_col;
    cin >> start_row >> start_col >> end_row >> end_col;
    const int start = start_row * cols + start_col;
    const int end = end_row * cols + end_col;

    vector<Cost> distance(cost.size(), numeric_limits<Cost>::max());
    vector<int> previous(cost.size(), -1);
    priority_queue<Entry, vector<Entry>, greater<Entry>> frontier;
    distance[start] = 0;
    frontier.push(Entry(0, start));
    while (!frontier.empty()) {
        const Entry top = frontier.top();
        frontier.pop();
        const int cell = top.second;
        if (cell == end) break;
        if (top.first > distance[cell]) continue;  // superseded by a cheaper entry

        const int steps[4][2] = {{-1, 0}, {0, -1}, {0, 1}, {1, 0}};
        for (const auto &step : steps) {
            const int row = cell / cols + step[0], col = cell % cols + step[1];
            if (row < 0 || row >= rows || col < 0 || col >= cols) continue;
            const int next = row * cols + col;
            const Cost through = distance[cell] + cost[cell];
            if (through < distance[next]) {
                distance[next] = through;
                previous[next] = cell;
                frontier.push(Entry(through, next));
            }
        }
    }

    vector<int> path;
    for (int cell = end; cell != -1; cell = previous[cell]) path.push_back(cell);
    cout << distance[end] << '\n';
    for (auto cell = path.rbegin(); cell != path.rend(); ++cell)
        cout << *cell / cols << ' ' << *cell % cols << '\n';
    return 0;
}
