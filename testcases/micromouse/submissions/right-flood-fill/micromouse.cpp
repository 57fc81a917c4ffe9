// Reads any of the four formats, floods from the start, and counts routes in decimal strings.
#include <algorithm>
#include <iostream>
#include <iterator>
#include <queue>
#include <sstream>
#include <string>
#include <vector>
using namespace std;

const int SIDE = 32;
const int DX[4] = {0, 1, 0, -1}, DY[4] = {1, 0, -1, 0};
const char LETTERS[] = "NESW";

int width, height, start_x, start_y;
bool wall[SIDE][SIDE][4], goal[SIDE][SIDE], has_marked_goal;

void read_binary(const string &bytes) {
    width = height = 16;
    for (int x = 0; x < 16; x++)
        for (int y = 0; y < 16; y++)
            for (int way = 0; way < 4; way++) wall[x][y][way] = bytes[x * 16 + y] >> way & 1;
}

void read_numbers(const string &text) {
    istringstream in(text);
    for (int x, y; in >> x >> y;) {
        for (int way = 0; way < 4; way++) in >> wall[x][y][way];
        width = max(width, x + 1);
        height = max(height, y + 1);
    }
}

void read_drawing(const string &text, int pitch) {
    istringstream in(text);
    vector<string> lines;
    for (string line; getline(in, line);) {
        line.erase(line.find_last_not_of(" \r") + 1);
        if (!line.empty()) lines.push_back(line);
    }
    width = lines[0].size() / pitch;
    height = lines.size() / 2;
    for (int x = 0; x < width; x++)
        for (int y = 0; y < height; y++) {
            const int row = 2 * (height - y) - 1, col = x * pitch + pitch / 2;
            for (int way = 0; way < 4; way++) wall[x][y][way] = lines[row - DY[way]][col + DX[way] * pitch / 2] != ' ';
            const char mark = lines[row][col];
            if (mark == 'S') start_x = x, start_y = y;
            if (mark == 'G' || mark == 'X') goal[x][y] = has_marked_goal = true;
        }
}

string add(const string &a, const string &b) {
    string sum;
    for (int i = a.size(), j = b.size(), carry = 0; i > 0 || j > 0 || carry > 0; carry /= 10) {
        if (i > 0) carry += a[--i] - '0';
        if (j > 0) carry += b[--j] - '0';
        sum.insert(sum.begin(), '0' + carry % 10);
    }
    return sum;
}

int main() {
    const string input(istreambuf_iterator<char>(cin), {});
    if (input.size() == 256 && *max_element(input.begin(), input.end()) < 16) read_binary(input);
    else if (input.find('#') != string::npos) read_drawing(input, 2);
    else if (input.find('|') != string::npos) read_drawing(input, 4);
    else read_numbers(input);
    if (!has_marked_goal)
        for (int x : {(width - 1) / 2, width / 2})
            for (int y : {(height - 1) / 2, height / 2}) goal[x][y] = true;

    static string routes[SIDE][SIDE], moves[SIDE][SIDE];
    string total = "0", best = "none";
    queue<pair<int, int>> frontier({{start_x, start_y}});
    routes[start_x][start_y] = "1";
    for (; !frontier.empty(); frontier.pop()) {
        const int x = frontier.front().first, y = frontier.front().second;
        if (goal[x][y]) {
            if (best == "none") best = moves[x][y];
            if (moves[x][y].size() == best.size()) total = add(total, routes[x][y]);
            continue;
        }
        for (int way = 3; way >= 0; way--) {
            const int next_x = x + DX[way], next_y = y + DY[way];
            if (wall[x][y][way]) continue;
            if (routes[next_x][next_y].empty()) {
                moves[next_x][next_y] = moves[x][y] + LETTERS[way];
                frontier.push({next_x, next_y});
            }
            if (moves[next_x][next_y].size() == moves[x][y].size() + 1) routes[next_x][next_y] = add(routes[next_x][next_y], routes[x][y]);
        }
    }
    const string length = best == "none" ? best : to_string(best.size());
    cout << "length: " << length << "\nroutes: " << total << "\nmoves: " << best << '\n';
}
