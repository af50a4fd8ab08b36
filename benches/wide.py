#!/usr/bin/env python3
"""Times pinwheel's commands on generated scenes, each at a size and at ten times that size.

    PINWHEEL=target/release/pinwheel benches/wide.py [NAME]...

Prints the two Markdown tables of docs/performance.md, with the rows that have a NAME in theirs.
The rows of the second all have the name `growth`.
Needs Linux, a Vulkan driver, Xvfb and xdotool.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import IO

import growth
import inputs
from inputs import Files

PINWHEEL = str(Path(os.environ["PINWHEEL"]).resolve())
MEASURE = str(Path(__file__).resolve().with_name("measure.py"))
RUNS = 3
LONG_MS = 800


@dataclass(frozen=True)
class Figure:
    ms: float
    mib: float


Timer = Callable[[Path, int], Figure]


def run(
    folder: Path,
    arguments: list[str],
    output: IO[str] | int = subprocess.DEVNULL,
    has_mistakes: bool = False,
) -> tuple[Figure, Figure]:
    """One run's wall time and its user CPU time, each with its peak memory."""
    with tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = subprocess.Popen([PINWHEEL, *arguments], cwd=folder, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed, mib = time.perf_counter() - began, usage.ru_maxrss / 1024
        if os.waitstatus_to_exitcode(status) != int(has_mistakes):
            errors.seek(0)
            raise SystemExit(f"pinwheel {' '.join(arguments)} failed:\n{errors.read()}")
        return Figure(1e3 * elapsed, mib), Figure(1e3 * usage.ru_utime, mib)


def command(line: str, is_cpu: bool = False, has_mistakes: bool = False) -> Timer:
    """The whole command's median time, or its only one if that is long. `{}` is the size."""

    def timer(folder: Path, size: int) -> Figure:
        name, *rest = line.format(size).split()

        def once() -> Figure:
            return run(folder, [name, "scene.ron", *rest], has_mistakes=has_mistakes)[is_cpu]

        figures = [once()]
        figures += [once() for _ in range(RUNS - 1) if figures[0].ms < LONG_MS]
        return sorted(figures, key=lambda figure: figure.ms)[len(figures) // 2]

    return timer


def cpu(line: str, has_mistakes: bool = False) -> Timer:
    return command(line, True, has_mistakes)


def bench(field: str, *options: str) -> Timer:
    def timer(folder: Path, _: int) -> Figure:
        with tempfile.TemporaryFile("w+") as report:
            figure = run(folder, ["bench", "scene.ron", "--json", *options], report)[0]
            report.seek(0)
            value = json.load(report)
            for key in field.split("."):
                value = value[key]
            return Figure(value, figure.mib)

    return timer


def on_screen(measurement: list[str], player: list[str], pixel: str = "640,360") -> Timer:
    def timer(folder: Path, _: int) -> Figure:
        line = [sys.executable, MEASURE, *measurement, "--pixel", pixel, "--", *player]
        result = json.loads(subprocess.check_output(line, cwd=folder))
        return Figure(result["median_ms"], result["peak_rss_mib"])

    return timer


PLAYER = [PINWHEEL, "scene.ron", "--size", "1280x720", "--samples", "1", "--no-vsync"]
OPEN_TREE = ["sh", "-c", '(sleep 3; xdotool mousemove 40 20 click 1) & exec "$@"', "sh"]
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
# Between the tree and the side panel, the picture is 710x399 at (232, 42).
PANEL_FRAMES = [*FRAMES[:-1], "291,319"]
PANEL = on_screen(PANEL_FRAMES, [*OPEN_TREE, *PLAYER], pixel="587,241")
UPDATE = bench("update_ms", "--update-only")
FRAME = bench("frame_ms", "--samples", "1")
RENDER = command("render -o out.png")

# Name, what makes the files, the smaller size, and what is timed.
Case = tuple[str, Callable[[int], Files], int, Timer]

CASES: list[Case] = [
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

START = cpu("inspect")
SECONDS = cpu("inspect --time {}")
SMALL = "--size 320x180 --samples 1"

GROWTH: list[Case] = [
    ("overrides of names and of copies", growth.overrides, 1_000, START),
    ("nodes added and then looked up", growth.added_and_found, 5_000, START),
    ("nodes looked up and then removed", growth.found_and_removed, 2_000, START),
    ("seconds of short-lived nodes, each with its own name", growth.named_sparks, 30, SECONDS),
    ("variables that hold nodes", growth.variables, 1_000, START),
    ("unknown materials", growth.unknown_materials, 1_000, cpu("check", has_mistakes=True)),
    ("`len` of a table in a loop", growth.table_length, 10_000, START),
    ("moves added to a sequence", growth.sequence, 20_000, START),
    ("seconds of a line that gains a point in each tick", growth.growing_line, 100, SECONDS),
    ("points added and written one by one", growth.single_points, 5_000, START),
    ("rows of a group written one by one", growth.single_rows, 20_000, START),
    ("children taken by number", growth.children, 20_000, START),
    ("nodes that each cast a ray and then move", growth.raycasts, 2_000, START),
    ("nodes that each read their `bounds` and then move", growth.bounds, 2_000, START),
    ("nodes reparented", growth.reparenting, 2_000, START),
    ("script files", growth.script_files, 300, START),
    ("seconds of an array that grows in each tick", growth.growing_log, 100, SECONDS),
    ("labels: render", growth.words("Label"), 1_000, cpu(f"render -o out.png {SMALL}")),
    ("texts: render", growth.words("Text"), 300, cpu(f"render -o out.png {SMALL}")),
    (
        "tenths of a second of a height field that changes: film",
        growth.moving_land,
        4,
        cpu(f"render -o out.mp4 --duration {{}}e-1 {SMALL}"),
    ),
]


def write(make: Callable[[int], Files], size: int, folder: str) -> None:
    for name, content in make(size).items():
        Path(folder, name).write_bytes(content.encode() if isinstance(content, str) else content)


def measure(make: Callable[[int], Files], size: int, timer: Timer) -> Figure:
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts at its parent's, so this process must stay small.
        writer = get_context("fork").Process(target=write, args=(make, size, folder))
        writer.start()
        writer.join()
        return timer(Path(folder), size)


def print_table(cases: list[Case], has_ratio: bool) -> None:
    headings = ["Case", "Size", "At that size", "At ten times", *["Ratio of times"] * has_ratio]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for name, make, size, timer in cases:
        figures = [measure(make, each, timer) for each in (size, 10 * size)]
        cells = [f"{it.ms:,.{0 if it.ms >= 20 else 2}f} ms, {it.mib:,.0f} MiB" for it in figures]
        cells += [f"{figures[1].ms / max(figures[0].ms, 1):.0f}"] * has_ratio
        print(f"| {name} | {size:,} | {' | '.join(cells)} |", flush=True)
    print()


def main() -> None:
    for table, prefix in (CASES, ""), (GROWTH, "growth "):
        wanted = [
            it for it in table if any(name in prefix + it[0] for name in sys.argv[1:] or [""])
        ]
        if wanted:
            print_table(wanted, has_ratio=table is GROWTH)


if __name__ == "__main__":
    main()
