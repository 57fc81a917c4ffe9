def insert(ordered: list[int], number: int) -> list[int]:
    # Does not call sorted().
    return [n for n in ordered if n <= number] + [number] + [n for n in ordered if n > number]


result: list[int] = []
for word in input().split():
    result = insert(result, int(word))
print(*result)
