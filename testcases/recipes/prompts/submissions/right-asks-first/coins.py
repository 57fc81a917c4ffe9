cents = int(input("Change owed: "))
lines: list[str] = []
for coin in (25, 10, 5, 1):
    count, cents = divmod(cents, coin)
    if count > 0:
        lines.append(f"{count} X {coin}C")
for line in reversed(lines):
    print(line)
