#include <algorithm>
#include <vector>

int second(const std::vector<int> &numbers) {
    int largest = std::max(numbers[0], numbers[1]);
    int next_largest = std::min(numbers[0], numbers[1]);
    for (std::size_t place = 2; place < numbers.size(); place++) {
        if (numbers[place] > next_largest) {
            next_largest = std::min(numbers[place], largest);
            largest = std::max(numbers[place], largest);
        }
    }
    return next_largest;
}

void clamp(std::vector<int> &numbers, int limit) {
    for (int &number : numbers) {
        if (number > limit) number = limit;
    }
}
