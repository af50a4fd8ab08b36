#!/usr/bin/env python3
"""Times pinwheel's commands on generated scenes, each at a size and at ten times that size.

    PINWHEEL=target/release/pinwheel benches/wide.py [NAME]...

Prints a Markdown table. Needs Linux, a Vulkan driver, Xvfb and xdotool.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import inputs
from inputs import Files

PINWHEEL = str(Path(os.environ["PINWHEEL"]).resolve())
MEASURE = str(Path(__file__).resolve().with_name("measure.py"))
RUNS = 3


@dataclass(frozen=True)
class Figure:
    ms: float
    mib: float


Timer = Callable[[Path, int], Figure]


def run(folder: Path, arguments: list[str]) -> tuple[Figure, str]:
    """One run's wall time, peak memory and standard output."""
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        process = subprocess.Popen([PINWHEEL, *arguments], cwd=folder, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - began
        if status:
            raise SystemExit(f"pinwheel {' '.join(arguments)} failed")
        output.seek(0)
        return Figure(1e3 * elapsed, usage.ru_maxrss / 1024), output.read()


def command(line: str) -> Timer:
    """The whole command's median time. `{}` stands for the size."""

    def timer(folder: Path, size: int) -> Figure:
        name, *rest = line.format(size).split()
        figures = [run(folder, [name, "scene.ron", *rest])[0] for _ in range(RUNS)]
        return sorted(figures, key=lambda figure: figure.ms)[RUNS // 2]

    return timer


def bench(field: str, *options: str) -> Timer:
    def timer(folder: Path, _: int) -> Figure:
        figure, report = run(folder, ["bench", "scene.ron", "--json", *options])
        return Figure(json.loads(report)[field], figure.mib)

    return timer


def on_screen(measurement: list[str], player: list[str], pixel: str = "640,360") -> Timer:
    def timer(folder: Path, _: int) -> Figure:
        line = [sys.executable, MEASURE, *measurement, "--pixel", pixel, "--", *player]
        result = json.loads(subprocess.check_output(line, cwd=folder))
        return Figure(result["median_ms"], result["peak_rss_mib"])

    return timer


PLAYER = [PINWHEEL, "scene.ron", "--size", "1280x720", "--samples", "1", "--no-vsync"]
OPEN_TREE = ["sh", "-c", '(sleep 3; xdotool mousemove 40 25 click 1) & exec "$@"', "sh"]
COLOURS = [inputs.PROBE_COLOUR, "3060e0"]
SAVES = [
    "reload",
    "--saves",
    "10",
    "--file",
    "scene.ron",
    "--texts",
    *COLOURS,
    "--colours",
    *COLOURS,
]
FRAMES = ["frames", "--colour", inputs.PROBE_COLOUR, "--rows", "450,500"]

SAVE = on_screen(SAVES, [*PLAYER, "--no-ui"])
WINDOW = on_screen(FRAMES, [*PLAYER, "--no-ui"])
PANEL = on_screen(FRAMES, [*OPEN_TREE, *PLAYER])
UPDATE = bench("update_ms", "--update-only")
FRAME = bench("frame_ms", "--samples", "1")
RENDER = command("render -o out.png")

# Name, what makes the files, the smaller size, and what is timed.
CASES: list[tuple[str, Callable[[int], Files], int, Timer]] = [
    ("written nodes: check", inputs.written, 10_000, command("check")),
    ("written nodes: inspect", inputs.written, 10_000, command("inspect")),
    ("written nodes: fmt", inputs.written, 10_000, command("fmt")),
    ("written nodes: render", inputs.written, 10_000, RENDER),
    ("written nodes: export", inputs.written, 10_000, command("export -o out.glb")),
    ("written nodes: save to pixel", inputs.written, 1_000, SAVE),
    ("repeated nodes: check", inputs.repeated, 100_000, command("check")),
    ("repeated nodes: render", inputs.repeated, 100_000, RENDER),
    ("repeated nodes: update", inputs.repeated, 100_000, UPDATE),
    ("repeated nodes: window frame", inputs.repeated, 10_000, WINDOW),
    ("repeated nodes: the same with the panel open", inputs.repeated, 10_000, PANEL),
    ("model triangles: check", inputs.model, 100_000, command("check")),
    ("model triangles: render", inputs.model, 100_000, RENDER),
    ("model triangles: frame", inputs.model, 100_000, FRAME),
    ("model triangles: save to pixel", inputs.model, 100_000, SAVE),
    ("copies with a script: update", inputs.scripted, 1_000, UPDATE),
    ("nodes in a Rhai loop: update", inputs.looped, 10_000, UPDATE),
    ("nodes added a second: update", inputs.churning, 1_000, UPDATE),
    ("skinned copies: update", inputs.crowd, 100, UPDATE),
    ("skinned copies: frame", inputs.crowd, 100, FRAME),
    ("trails: frame", inputs.trails, 200, bench("frame_ms", "--samples", "1", "--time", "1")),
    ("point lights: frame", inputs.lights, 64, FRAME),
    ("seconds sought: inspect", inputs.stateful, 60, command("inspect --time {}")),
    ("seconds of film: render", inputs.stateful, 1, command("render -o out.mp4 --duration {}")),
]


def write(make: Callable[[int], Files], size: int, folder: str) -> None:
    for name, content in make(size).items():
        Path(folder, name).write_bytes(content.encode() if isinstance(content, str) else content)


def cell(make: Callable[[int], Files], size: int, timer: Timer) -> str:
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts at its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as other_process:
            other_process.submit(write, make, size, folder).result()
        figure = timer(Path(folder), size)
    return f"{figure.ms:,.{0 if figure.ms >= 20 else 2}f} ms, {figure.mib:,.0f} MiB"


def main() -> None:
    print("| Case | Size | At that size | At ten times |\n|---|---|---|---|")
    for name, make, size, timer in CASES:
        if any(wanted in name for wanted in sys.argv[1:] or [""]):
            cells = [cell(make, each, timer) for each in (size, 10 * size)]
            print(f"| {name} | {size:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
