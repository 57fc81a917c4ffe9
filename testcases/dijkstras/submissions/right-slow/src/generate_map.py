#!/usr/bin/env python3
"""Print a random NxN map, with N as the argument."""

import random
import sys

TILES = {"f": 3, "g": 1, "G": 2, "h": 4, "m": 7, "r": 5}


def main(size: int) -> None:
    print(len(TILES))
    for name, cost in TILES.items():
        print(name, cost)
    print(size, size)
    for _ in range(size):
        print(*random.choices(list(TILES), k=size))
    print(0, 0)
    print(size - 1, size - 1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
