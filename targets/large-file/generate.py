"""Write the file behind /file: on each line, its number, a tab and a seeded integer."""

import random
import sys
from pathlib import Path

LINES = 500_000

# random() is the one method whose sequence Python keeps the same from version to version.
draw = random.Random(1).random
with Path(sys.argv[1]).open("w", encoding="ascii", newline="\n") as file:
    file.writelines(f"{line}\t{int(draw() * 1_000_000)}\n" for line in range(1, LINES + 1))
