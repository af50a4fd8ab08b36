#!/usr/bin/env python3
"""How many times better pinwheel is than the best peer, from what `run_peers.py --json` appends.

Several rounds in one file are combined by their median. Exits 1 where a target is missed, or where
a measurement is missing or failed: a peer that did not run must not flatter the ratio.
"""

import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path

# (workload, metric, field) -> the least ratio of the best peer's figure to pinwheel's.
TARGETS = {
    ("one", "data", "median_ms"): 3.0,
    ("one", "code", "median_ms"): 3.0,
    ("one", "shader", "median_ms"): 2.0,
    ("one", "start", "median_ms"): 3.0,
    ("farm", "start", "median_ms"): 2.0,
    ("swarm", "start", "median_ms"): 2.0,
    ("one", "frames", "median_ms"): 1.3,
    ("farm", "frames", "median_ms"): 4.0,
    ("swarm", "frames", "median_ms"): 2.0,
    ("shaded", "frames", "median_ms"): 2.0,
    **{(model, "frames", "median_ms"): 2.0 for model in ("sofa", "lamp", "heads")},
    **{(model, "start", "median_ms"): 4.0 for model in ("sofa", "lamp", "heads")},
    ("glass", "frames", "median_ms"): 1.5,
    ("mirror", "frames", "median_ms"): 1.5,
    ("parts", "cpu", "cpu_ms"): 4.0,
    ("particles", "step", "frame_ms"): 1.5,
    ("farm", "update", "update_ms"): 2.0,
    ("swarm", "update", "update_ms"): 2.0,
    ("one", "frames", "pss_mib"): 1.5,
    ("farm", "frames", "pss_mib"): 2.0,
    ("swarm", "frames", "pss_mib"): 1.2,
}


def main() -> int:
    results = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    failed = {(result["workload"], result["metric"]) for result in results if "error" in result}
    met = 0
    for (workload, metric, field), target in TARGETS.items():
        rounds: dict[str, list[float]] = defaultdict(list)
        for result in results:
            if (result["workload"], result["metric"]) == (workload, metric) and field in result:
                rounds[result["peer"]].append(result[field])
        figures = {peer: statistics.median(values) for peer, values in rounds.items()}
        ours = figures.pop("pinwheel default", None)
        label = f"{workload} {metric} {field}"
        if not ours or not figures or (workload, metric) in failed:
            print(f"{label}: not measured, or a run failed")
            continue
        best = min(figures, key=figures.__getitem__)
        ratio = figures[best] / ours
        met += ratio >= target
        print(
            f"{label}: {ours:g} against {figures[best]:g} ({best}) = {ratio:.2f}x, target {target}x"
        )
    print(f"{met}/{len(TARGETS)} targets met")
    return int(met < len(TARGETS))


if __name__ == "__main__":
    sys.exit(main())
