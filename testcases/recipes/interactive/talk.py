import sys
from pathlib import Path

ACCEPTED, WRONG = 42, 43


def reject(why: str) -> None:
    (Path(sys.argv[3]) / "teammessage.txt").write_text(why)
    sys.exit(WRONG)


secret = int(Path(sys.argv[1]).read_text())
for _ in range(7):
    word = sys.stdin.readline().strip()
    if not word.isdecimal():
        reject("a guess should be a number")
    if int(word) == secret:
        print("right", flush=True)
        sys.exit(ACCEPTED)
    print("higher" if int(word) < secret else "lower", flush=True)
reject("it needs more than 7 guesses")
