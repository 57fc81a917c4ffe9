def second(numbers: "list[int]") -> int:
    largest = max(numbers[0], numbers[1])
    next_largest = min(numbers[0], numbers[1])
    for number in numbers[2:]:
        if number > next_largest:
            next_largest = min(number, largest)
            largest = max(number, largest)
    return next_largest


def clamp(numbers: "list[int]", limit: int) -> None:
    for place in range(len(numbers)):
        numbers[place] = min(numbers[place], limit)
