"""Compares Scytale with upstream MLIR on random programs. Program N has seed N."""

import argparse
import functools
import multiprocessing
import sys
from collections import Counter

from tqdm import tqdm

from fuzz.compare import MAPPERS, RUN, compare, join
from fuzz.program import generate


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first program's seed")
    parser.add_argument("--count", type=int, default=200, help="how many programs")
    parser.add_argument("--jobs", type=int, default=1, help="processes to use")
    parser.add_argument("--batch", type=int, default=RUN, help="programs compiled together")
    parser.add_argument("--mapper", choices=MAPPERS, help="only this mapper")
    parser.add_argument("--show", action="store_true", help="print the programs instead")
    arguments = parser.parse_args()
    if arguments.seed < 0 or min(arguments.count, arguments.jobs, arguments.batch) < 1:
        parser.error("--seed must be 0 or more, and --count, --jobs and --batch 1 or more")
    return arguments


def main():
    arguments = parse_arguments()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    if arguments.show:
        print(join([generate(seed) for seed in seeds]))
        return 0

    batches = [seeds[i : i + arguments.batch] for i in range(0, len(seeds), arguments.batch)]
    check = functools.partial(compare, mappers=[arguments.mapper] if arguments.mapper else MAPPERS)
    failures, total = 0, Counter()
    with multiprocessing.Pool(arguments.jobs) as pool:
        for found, tally in tqdm(pool.imap(check, batches), total=len(batches), disable=None):
            failures += len(found)
            total += tally
            for difference in found:
                tqdm.write(str(difference))
                sys.stdout.flush()
    print(f"{len(seeds)} programs from seed {seeds.start}: {failures} differences")
    print(
        "{accepted} compiled; with checks, {passed} calls passed and {failed} failed".format_map(
            total
        )
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
