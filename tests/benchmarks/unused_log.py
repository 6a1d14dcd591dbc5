"""Writes a year of Lmod's usage log for the tree of the benchmark `audit`: a million loads, in weekly files.

It prints how many modules are unused as build dependencies, and how many by that log.
"""

import gzip
import random
import sys
import time
from pathlib import Path

MODULES, WEEKS, LOADS, WEEK = 5000, 52, 1_000_000, 7 * 24 * 60 * 60
scratch = Path(sys.argv[1])
chance = random.Random(1)


def with_loads(numbers: set[int]) -> set[int]:
    found = set(numbers)
    for number in reversed(range(MODULES)):
        if number in found:
            found |= {number // divisor for divisor in (2, 3, 7, 50, 500)}
    return found


popular = chance.sample(range(MODULES), 1500)
weights = [1 / rank for rank in range(1, len(popular) + 1)]
loaded = set()
for age in range(WEEKS):
    numbers = chance.choices(popular, weights, k=-(-LOADS // WEEKS))
    loaded.update(numbers)
    start = time.time() - (age + 1) * WEEK
    lines = []
    for index, number in enumerate(numbers):
        moment, node = start + index * WEEK / len(numbers), f"node{chance.randrange(400)}"
        lines.append(
            f"{time.strftime('%b %e %T', time.gmtime(moment))} {node} ModuleUsageTracking: user=u{index % 700} "
            f"module=p{number}/1 path={scratch}/prefix/modules/all/p{number}/1.lua host={node} time={moment:f}\n"
        )
    text = "".join(lines).encode()
    (scratch / (f"usage.log.{age}.gz" if age else "usage.log")).write_bytes(gzip.compress(text, 6) if age else text)

tools = with_loads(set(range(MODULES - 100, MODULES)))
print(len(tools - with_loads(set(range(MODULES)) - tools)), MODULES - len(with_loads(loaded)))
