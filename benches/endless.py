#!/usr/bin/env python3
"""endless.py [TEXT...]: times how soon the evaluator stops each of the tests' endless loops.

With TEXT, only the loops that contain one. Needs $PINWHEEL, the path of a release binary.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CASES = Path(__file__).resolve().parent.parent / "tests/it/language"


def lines_of(name: str) -> list[str]:
    lines = (CASES / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("//")]


def script(line: str) -> str:
    words = set(re.findall(r"\w+", line))
    declared = "".join(each for each in lines_of("declarations.txt") if each.split()[1] in words)
    body = line if "loop" in words else f"loop {{ {line} }}"
    return (declared + body).replace("SIZE", "1000000")


def main() -> None:
    bench = [os.environ["PINWHEEL"], "bench", "scene.ron", "--update-only", "--no-native"]
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scene.ron").write_text('Scene(scripts: ["main.rhai"])')
        for line in lines_of("endless.txt"):
            if not any(wanted in line for wanted in sys.argv[1:] or [""]):
                continue
            Path(folder, "main.rhai").write_text(script(line))
            started = time.perf_counter()
            ended = subprocess.run(bench, cwd=folder, capture_output=True, text=True, check=False)
            seconds = time.perf_counter() - started
            worst = max(worst, seconds)
            note = "" if "the limit of" in ended.stderr else "  (refused for another reason)"
            print(f"{seconds:5.2f} s  {line}{note}", flush=True)
    print(f"the slowest took {worst:.2f} s")


if __name__ == "__main__":
    main()
