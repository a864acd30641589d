"""Measures the steps of planstep/Pick-v0, with random picks in episodes of 256 jobs, resets included.

    python -I python/speed.py CORPUS

CORPUS holds swf/lublin_256.swf.gz and, for the yardstick of internal/speed, swf/CEA-Curie.easy-result.swf.gz.
"""

import gzip
import random
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np

import planstep


def yardstick(text: bytes) -> float:
    began = time.perf_counter()
    subprocess.run(["gzip", "-6"], input=text, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def steps_a_second(env: planstep.PickEnv) -> float:
    steps, began = 0, time.perf_counter()
    for seed in range(100):
        (_, info), done = env.reset(seed=seed), False
        while not done:
            _, _, done, _, info = env.step(random.randrange(np.count_nonzero(info["action_mask"])))
            steps += 1
    return steps / (time.perf_counter() - began)


if __name__ == "__main__":
    traces = Path(sys.argv[1], "swf")
    curie = gzip.decompress((traces / "CEA-Curie.easy-result.swf.gz").read_bytes())
    for backfill in (False, True):
        with gymnasium.make("planstep/Pick-v0", trace=traces / "lublin_256.swf.gz", backfill=backfill) as env:
            seconds, pace = yardstick(curie), steps_a_second(env)
        print(f"backfill={backfill}: {pace:.0f} steps a second, {pace * seconds:.0f} a yardstick")
