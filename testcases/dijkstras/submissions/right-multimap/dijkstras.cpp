// The frontier is a multimap of moves. The newest of equal moves goes first.
#include <iostream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

struct Square {
    int row, col;
    long long toll;
    const Square *back;
};

struct Move {
    const Square *from;
    Square *to;
};

static void printRoute(const Square *square) {
    if (square->back != square) printRoute(square->back);
    std::cout << square->row << " " << square->col << std::endl;
}

int main() {
    std::map<std::string, long long> tolls;
    std::string symbol;
    int remaining, height, width;
    for (std::cin >> remaining; remaining > 0 && std::cin >> symbol; remaining--)
        std::cin >> tolls[symbol];

    std::cin >> height >> width;
    std::vector<std::vector<Square>> board(height);
    for (int r = 0; r < height; r++)
        for (int c = 0; c < width && std::cin >> symbol; c++)
            board[r].push_back({r, c, tolls[symbol], nullptr});

    int r, c;
    std::cin >> r >> c;
    Square *runner = &board[r][c];
    std::cin >> r >> c;
    const Square *target = &board[r][c];

    std::multimap<long long, Move> moves = {{0, {runner, runner}}};
    long long spent = 0;
    while (!target->back) {
        auto newest = std::prev(moves.upper_bound(moves.begin()->first));
        Move move = newest->second;
        spent = newest->first;
        moves.erase(newest);
        Square *at = move.to;
        if (at->back) continue;
        at->back = move.from;

        auto offer = [&](Square &to) {
            if (!to.back) moves.insert({spent + at->toll, {at, &to}});
        };
        if (at->col + 1 < width) offer(board[at->row][at->col + 1]);
        if (at->row > 0) offer(board[at->row - 1][at->col]);
        if (at->col > 0) offer(board[at->row][at->col - 1]);
        if (at->row + 1 < height) offer(board[at->row + 1][at->col]);
    }

    std::cout << spent << std::endl;
    printRoute(target);
}
