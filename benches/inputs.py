"""Scenes of any size for wide.py. Each function gives the files by name, with `scene.ron` first."""

from __future__ import annotations

import math
import random
import struct
import zlib
from pathlib import Path

Files = dict[str, str | bytes]

PROBE_COLOUR = "d9a441"
SUN = "(light: Directional(), position: (1, 2, 3), look_at: (0, 0, 0))"


def scene(nodes: list[str], extent: float, more: str = "") -> str:
    """The nodes seen from above, with a square of the probe's colour in the middle."""
    eye = f"position: (0, {extent}, {extent}), look_at: (0, 0, 0)"
    probe = (
        f"(shape: Plane(), scale: {extent / 50}, position: (0, {extent / 2}, {extent / 2}), "
        f'material: Unlit(color: "#{PROBE_COLOUR}"))'
    )
    lines = "".join(f"        {node},\n" for node in [probe, *nodes])
    return f"Scene(\n    camera: ({eye}),\n    nodes: [\n{lines}    ],\n    {more}\n)\n"


def grid(count: int, fields: str) -> tuple[str, int]:
    side = round(math.sqrt(count))
    return f'(name: "item", {fields}, repeat: Grid(count: ({side}, 1, {side})))', side


def animated(nodes: list[str], extent: float, script: str, more: str = "") -> Files:
    return {"scene.ron": scene(nodes, extent, f'scripts: ["a.rhai"], {more}'), "a.rhai": script}


def written(count: int) -> Files:
    """Every node has its own line, place, size and colour."""
    chance, side = random.Random(1), math.sqrt(count)

    def node(number: int) -> str:
        x, z = (chance.uniform(-side / 2, side / 2) for _ in "xz")
        size = ", ".join(f"{chance.uniform(0.2, 0.8):.3f}" for _ in "xyz")
        shape = f"Box(size: ({size}))" if number % 2 else f"Sphere(radius: {size[:5]})"
        return (
            f'(name: "n{number}", shape: {shape}, position: ({x:.2f}, 0, {z:.2f}), '
            f'material: Phong(color: "#{chance.randrange(0xD00000):06x}"))'
        )

    return {"scene.ron": scene([SUN, *map(node, range(count))], side)}


def repeated(count: int) -> Files:
    node, side = grid(count, "shape: Box(size: (0.5, 0.5, 0.5))")
    script = """let items = scene.all("item");
        fn tick(t, dt) { items.position.y = sin(t + 0.2 * items.position.x); }"""
    return animated([SUN, node], side, script)


def scripted(count: int) -> Files:
    """Each copy runs its own script, which looks a child up by name on every tick."""
    node, side = grid(count, 'script: "own.rhai", children: [(name: "part", shape: Box())]')
    script = """let angle = 0.0;
        fn tick(t, dt) { angle += (30 + index % 7) * dt; node["part"].rotation.y = angle; }"""
    return {"scene.ron": scene([SUN, node], side), "own.rhai": script}


def looped(count: int) -> Files:
    """The swarm's formulas, one node at a time."""
    node, side = grid(count, "shape: Box(size: (0.6, 0.6, 0.6))")
    script = """let items = scene.all("item");
        fn tick(t, dt) {
            for item in items {
                let p = item.position;
                item.position.y = 3 * sin(t + 0.1 * p.x) * cos(t + 0.1 * p.z);
                item.rotation.y = 45 * t + p.x + p.z;
            }
        }"""
    return animated([SUN, node], side, script)


def churning(per_second: int) -> Files:
    """Each node lives for one second."""
    script = f"""let waves = [];
        fn tick(t, dt) {{
            let wave = [];
            for i in 0..{per_second // 60} {{
                let spark = scene.add("spark");
                spark.position = vec3(40 * random() - 20, 0, 40 * random() - 20);
                wave.push(spark);
            }}
            waves.push(wave);
            if waves.len() > 60 {{ for spark in waves.shift() {{ spark.remove(); }} }}
        }}"""
    return animated([SUN], 40, script, 'prefabs: {"spark": (shape: Sphere(radius: 0.2))}')


def lights(count: int) -> Files:
    """Lights of short range over a floor of spheres, so that each place is reached by a few."""
    spheres, _ = grid(400, "shape: Sphere(radius: 0.4), material: Pbr()")
    lamps = (
        f"(light: Point(range: {30 / math.sqrt(count):.2f}), position: (0, 0.8, 0), "
        f"repeat: Scatter(count: {count}, size: (20, 0, 20)))"
    )
    floor = "(shape: Plane(size: (30, 30)), material: Pbr())"
    return {"scene.ron": scene([spheres, lamps, floor], 16)}


def crowd(count: int) -> Files:
    """Copies of a skinned model, each at its own moment of a clip."""
    node, side = grid(count, 'model: "fish.glb", scale: 0.3')
    script = 'for item in scene.all("item") { item.animation.time = random(); }'
    fish = Path(__file__).resolve().parents[1] / "scenes/features/models-fish.glb"
    return {**animated([SUN, node], side, script), "fish.glb": fish.read_bytes()}


def trails(count: int) -> Files:
    """Each node circles with a trail of one second."""
    node, side = grid(count, "trail: (seconds: 1)")
    script = """let items = scene.all("item");
        let home = items.position;
        fn tick(t, dt) { items.position = home + 0.4 * vec3(cos(5 * t), 0, sin(5 * t)); }"""
    return animated([SUN, node], side, script)


def stateful(_: int) -> Files:
    """A hundred nodes whose state depends on every earlier tick."""
    node, side = grid(100, "shape: Box(size: (0.6, 0.6, 0.6))")
    script = """let items = scene.all("item");
        fn tick(t, dt) { items.rotation.y += (90 * random() + items.index) * dt; }"""
    return animated([SUN, node], side, script)


def model(triangles: int) -> Files:
    """A binary PLY of hills, beside two textures of 4096 by 4096."""
    side = round(math.sqrt(triangles / 2)) + 1
    along = [20 * n / (side - 1) - 10 for n in range(side)]
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {side * side}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {2 * (side - 1) ** 2}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    points = (struct.pack("<3f", x, math.sin(x) * math.cos(z), z) for z in along for x in along)
    corners = (row * side + column for row in range(side - 1) for column in range(side - 1))
    faces = (
        struct.pack("<B3iB3i", 3, n, n + side, n + 1, 3, n + 1, n + side, n + side + 1)
        for n in corners
    )
    boxes = [
        f'(shape: Box(), scale: 3, position: ({x}, 3, 0), material: Pbr(texture: "{x}.png"))'
        for x in (-6, 6)
    ]
    return {
        "scene.ron": scene([SUN, '(model: "hills.ply")', *boxes], 20),
        "hills.ply": b"".join([header.encode(), *points, *faces]),
        **{f"{x}.png": stripes(4096, x) for x in (-6, 6)},
    }


def stripes(side: int, seed: int) -> bytes:
    """A PNG of slanted stripes."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    line = random.Random(seed).randbytes(6 * side)
    rows = b"".join(b"\0" + line[3 * y : 3 * (y + side)] for y in range(side))
    size = struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + size, b"IDAT" + zlib.compress(rows, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))
