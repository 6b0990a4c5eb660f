#!/usr/bin/env python3
"""Times every rung of the lessons on a GPU: time_lessons.py KERNELSCOPE > lessons/times.ini"""

import json
import subprocess
import sys
from typing import Any

HEADING = """\
# The median time of a step on each rung, in milliseconds, as tools/time_lessons.py measured it.
# Run that again after any change to a lesson's kernels."""


def ask(program: str, *words: str) -> Any:
    """Returns the JSON that the program prints for these arguments."""
    return json.loads(
        subprocess.run([program, *words, "--json"], check=True, stdout=subprocess.PIPE).stdout
    )


def main(program: str) -> None:
    """Prints a section for each lesson."""
    print(HEADING)
    for lesson in ask(program, "list", "lessons")["lessons"]:
        results = ask(program, "bench", lesson["name"], "--device", "cuda", "--steps", "15")[
            "results"
        ]
        params = results[0]["params"]
        size = next(iter(params))  # Each lesson declares its size first.
        print(f"\n[{lesson['name']}]")
        print(f"gpu = {results[0]['name']}")
        print(f"settings = {size}={params[size]}")
        for result in results:
            print(f"{result['kernel']} = {result['kernel_ms']['median']:.4g}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
