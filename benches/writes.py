#!/usr/bin/env python3
"""Times scripts that write text, lines, materials and meshes, their replays, and keys.

Prints a Markdown table. Needs Linux, a Vulkan driver, Xvfb and $PINWHEEL, the path of a release
binary.
"""

from __future__ import annotations

import argparse
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from wide import PLAYER, bench, command, on_screen

HERE = Path(__file__).resolve().parent
LESSON_SECONDS = 40
PAUSED_SECONDS = 600
TRACKS = 10_000

# What was measured, the figure and its unit.
Rows = Iterator[tuple[str, float, str]]


def lesson() -> Rows:
    ms = command("inspect --time {}")(HERE / "writes/lesson", LESSON_SECONDS).ms
    yield f"replay of {LESSON_SECONDS} s", ms, "ms"
    yield "replay speed", 1e3 * LESSON_SECONDS / ms, "times real time"


def explainer() -> Rows:
    folder = HERE / "writes/explainer"
    yield "CPU time of a frame", bench("cpu_ms", "--samples", "1")(folder, 0).ms, "ms"
    yield "of which the update", bench("update_ms", "--update-only")(folder, 0).ms, "ms"


def gears() -> Rows:
    # Only the last tick paints the probed gear, so no picture from part of the way can count.
    tick = "fn tick(t, dt) {"
    paint = f'if t >= {PAUSED_SECONDS} {{ scene["load"].color = "lime"; }}'
    saves = ["reload", "--saves", "5", "--settle", "1", "--file", "lesson.rhai"]
    saves += ["--texts", '"lime"', '"magenta"', "--colours", "40f040", "f040f0"]
    saves += ["--tolerance", "64"]
    player = [*PLAYER, "--no-ui", "--paused", "--time", str(PAUSED_SECONDS)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(HERE.parent / "scenes/gears", Path(name, "gears")))
        (folder / "gears.ron").rename(folder / "scene.ron")
        script = folder / "lesson.rhai"
        script.write_text(script.read_text().replace(tick, f"{tick} {paint}"))
        ms = on_screen(saves, player, "800,310")(folder, 0).ms
    yield f"save to pixel, paused at {PAUSED_SECONDS} s", ms, "ms"


def heat() -> Rows:
    for name, options in (("update", ["--update-only"]), ("frame", ["--samples", "1"])):
        for label, paint in (("writing the colours", "true"), ("without the write", "false")):
            timer = bench(f"{name}_ms", *options, "--set", f"paint={paint}")
            yield f"{name}, {label}", timer(HERE / "writes/heat", 0).ms, "ms"


def keyed_scenes() -> Iterator[tuple[str, str]]:
    def track(name: str, values: list[str], shift: float = 0, stagger: float = 0) -> str:
        keys = ", ".join(f"(at: {k * (1 + shift)}, value: {v})" for k, v in enumerate(values))
        return f'keys: {{"{name}": (keys: [{keys}], looped: true, stagger: {stagger})}}'

    def places(x: int) -> list[str]:
        return [f"({x + k % 2}, {k % 3}, {k})" for k in range(4)]

    repeat = f"repeat: Line(count: {TRACKS})"
    own = (f"({track('position', places(n), shift=n / TRACKS)})" for n in range(TRACKS))
    colours = ['"red"', '"lime"', '"blue"', '"red"']
    yield "positions, separate nodes", ", ".join(own)
    yield "positions, staggered repeat", f"({repeat}, {track('position', places(0), stagger=0.01)})"
    for name in ("color", "material.color"):
        yield f"{name}, staggered repeat", f"({repeat}, {track(name, colours, stagger=0.01)})"


def keys() -> Rows:
    for label, nodes in keyed_scenes():
        with tempfile.TemporaryDirectory() as name:
            Path(name, "scene.ron").write_text(f"Scene(nodes: [{nodes}])")
            ms = bench("stages_ms.tick", "--update-only")(Path(name), 0).ms
        yield f"tick, {label}", ms, "ms"


CASES = {case.__name__: case for case in (lesson, explainer, gears, heat, keys)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(CASES)}")
    parser.add_argument("--json", type=Path, help="append every result, one per line")
    args = parser.parse_args()
    if not set(args.names) <= set(CASES):
        parser.error(f"the cases are: {', '.join(CASES)}")

    print("| Case | Figure |\n|---|---|")
    for name in args.names or CASES:
        for metric, value, unit in CASES[name]():
            print(
                f"| {name}: {metric} | {value:,.{0 if value >= 100 else 2}f} {unit} |", flush=True
            )
            if args.json:
                result = {"workload": name, "metric": metric, "value": value, "unit": unit}
                with args.json.open("a") as file:
                    print(json.dumps(result), file=file)


if __name__ == "__main__":
    main()
