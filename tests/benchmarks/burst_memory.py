"""Memory and time of the burst rules over a million messages from 100,000 authors.

Run as `python -m tests.benchmarks.burst_memory`. It fails if memory grows after the first fifth.
"""

import random
import time
from itertools import accumulate

import psutil

from dechaff.core.bursts import Bursts
from dechaff.core.post import Post, Standing
from dechaff.core.reading import read, warm
from dechaff.core.sketch import sketch

MESSAGES, AUTHORS, STEPS, PER_SECOND = 1_000_000, 100_000, 10, 50
ALLOWED_GROWTH_MB = 3


def traffic(rng):
    """Mostly talk of Zipf-distributed words, with greetings, and a raid in every 20,000 posts."""
    words = ["".join(rng.choices("bcdfgklmnprstaeiou", k=6)) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(20, len(words) + 20)))
    for number in range(MESSAGES):
        author = rng.randrange(AUTHORS)
        text = " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(1, 12)))
        raid, place = divmod(number, 20_000)
        if place < 1000:
            author = raid * 100 + place % 100
            text = f"{' '.join(words[-12 - raid * 12 :][:12])} https://raid{raid}.example {place}"
        elif number % 10 == 0:
            text = rng.choice(["lol", "gm", "thanks", "哈哈哈"])
        at, standing = number / PER_SECOND, Standing(author % 3)
        yield Post(text, number + 1, rng.randrange(20), author, at, standing)


def main():
    warm()
    bursts, incidents, sizes, spent = Bursts(), set(), [], 0.0
    for post in traffic(random.Random(1)):
        reading = read(post.text)
        start = time.perf_counter()
        burst = bursts.observe(post, reading, sketch(reading), False)
        spent += time.perf_counter() - start
        if burst:
            incidents.add(burst.incident)
        if post.id % (MESSAGES // STEPS) == 0:
            sizes.append(psutil.Process().memory_info().rss / 2**20)
            each = spent / (MESSAGES // STEPS) * 1e6
            print(
                f"{post.id:>9,} posts {sizes[-1]:6.1f} MB {each:5.1f} µs {len(incidents)} incidents"
            )
            spent = 0.0
    growth = max(sizes[1:]) - sizes[1]
    print(f"Growth after the first fifth: {growth:.1f} MB")
    raise SystemExit(growth > ALLOWED_GROWTH_MB)


if __name__ == "__main__":
    main()
