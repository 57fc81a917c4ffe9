int second(const int numbers[], int count) {
    int largest = numbers[0] > numbers[1] ? numbers[0] : numbers[1];
    int next_largest = numbers[0] > numbers[1] ? numbers[1] : numbers[0];
    for (int place = 2; place < count; place++) {
        if (numbers[place] > largest) {
            next_largest = largest;
            largest = numbers[place];
        } else if (numbers[place] > next_largest) {
            next_largest = numbers[place];
        }
    }
    return next_largest;
}

void clamp(int numbers[], int count, int limit) {
    for (int place = 0; place < count; place++) {
        if (numbers[place] > limit) numbers[place] = limit;
    }
}
