import random
import sys

random.seed(sys.argv[1])
count = random.randint(2, 50)
print(count)
print(*[random.randint(-1000, 1000) for _ in range(count)])
