"""Fuzzes our own parsers under a cap on time and memory, and prints one input for each kind of fault.

Usage: PYTHONPATH=tests python tests/measure/fuzz.py SECONDS_EACH [PARSER]...
"""

import random
import resource
import signal
import sys
import time
import traceback

from parsers import PARSERS, attempt, mutated

SECONDS_PER_INPUT = 5
MEMORY = 1 << 30


def overdue(*_):
    raise TimeoutError


def main(seconds, names):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGALRM, overdue)
    rng, seen = random.Random(), set()
    for name in names or PARSERS:
        parse, sample = PARSERS[name]
        count, end = 0, time.monotonic() + seconds
        while time.monotonic() < end:
            text, count = mutated(rng, sample if count % 4 else mutated(rng, sample)), count + 1
            signal.alarm(SECONDS_PER_INPUT)
            try:
                attempt(parse, text)
            except Exception as error:
                ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "nirhist" in frame.filename]
                fault = type(error).__name__, *(f"{frame.filename}:{frame.lineno}" for frame in ours[-1:])
                if fault not in seen:
                    seen.add(fault)
                    print(*fault, str(error)[:100], repr(text))
            signal.alarm(0)
        print(f"{name}: {count:,} inputs", flush=True)
    return bool(seen)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), sys.argv[2:]))
