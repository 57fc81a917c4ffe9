"""Read N from standard input and print a random NxN map."""

from random import choice

n = int(input())
rows = [" ".join(choice("fgGhmr") for _ in range(n)) for _ in range(n)]
legend = ["6", "f 3", "g 1", "G 2", "h 4", "m 7", "r 5"]
print(*legend, f"{n} {n}", *rows, "0 0", f"{n - 1} {n - 1}", sep="\n")
