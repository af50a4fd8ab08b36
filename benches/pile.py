#!/usr/bin/env python3
"""Time a pile of 2,000 bodies in pinwheel, in bare rapier and in Rapier's JavaScript build.

Needs cargo, npm and chromium. Prints a Markdown table of the medians of the rounds.
"""

from __future__ import annotations

import argparse
import json
import shlex
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def report(command: list[str], folder: Path) -> dict[str, float]:
    """The JSON object on the last line that a command prints."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0 or not done.stdout.strip():
        raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr}")
    figures: dict[str, float] = json.loads(done.stdout.splitlines()[-1])
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--bench", default="cargo bench --bench pile", help="what runs pile.rs")
    args = parser.parse_args()

    rounds = []
    with tempfile.TemporaryDirectory() as scratch:
        three = Path(shutil.copytree(HERE / "peers" / "three", Path(scratch, "three")))
        install = ["npm", "install", "--silent", "--no-package-lock", "--no-audit", "--no-fund"]
        subprocess.run(install, cwd=three, check=True)
        for _ in range(args.rounds):
            ours = report(shlex.split(args.bench), HERE.parent)
            theirs = report(["node", "launch.js", "pile", "--update-only"], three)
            rounds.append(ours | {"javascript_ms": theirs["update_ms"]})
    ms = {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}

    update, bare, script = ms["update_ms"], ms["rapier_ms"], ms["javascript_ms"]
    print("| | Time | |\n|---|---|---|")
    print(f"| pinwheel: a tick and every matrix | {update:.2f} ms | |")
    print(f"| Bare rapier: a step | {bare:.2f} ms | pinwheel takes {update / bare:.2f}x that |")
    print(f"| Rapier and three.js in Chromium | {script:.2f} ms | {script / update:.2f}x |")
    print(
        f"| A seek into 10 played seconds | {ms['median_seek_ms']:.0f} ms |"
        f" at worst {ms['worst_seek_ms']:.0f} ms, with {ms['checkpoints_mib']:.0f} MiB kept |"
    )


if __name__ == "__main__":
    main()
