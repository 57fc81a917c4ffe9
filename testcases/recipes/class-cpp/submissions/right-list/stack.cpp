#include <stdexcept>
#include <vector>

class Stack {
public:
    void push(int item) { items.push_back(item); }

    int pop() {
        if (items.empty()) throw std::out_of_range("the stack is empty");
        int item = items.back();
        items.pop_back();
        return item;
    }

    int size() const { return static_cast<int>(items.size()); }

private:
    std::vector<int> items;
};
