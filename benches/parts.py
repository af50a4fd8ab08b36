"""A GLB file of 5,000 different meshes in 500 materials, as an assembly from CAD has."""

from __future__ import annotations

import colorsys
import json
import math
import random
import struct
from collections import defaultdict
from typing import Any

COLUMNS, ROWS, MATERIALS = 100, 50, 500


def prism(chance: random.Random) -> tuple[list[float], list[float], list[int]]:
    """The positions, normals and indices of a spire of 6 to 16 uneven sides."""
    sides, height = chance.randint(6, 16), chance.uniform(0.5, 2)
    positions: list[float] = []
    normals: list[float] = []
    indices: list[int] = []
    for side in range(sides):
        x, z = math.sin(math.tau * side / sides), math.cos(math.tau * side / sides)
        for y in (0, height):
            radius = chance.uniform(0.3, 0.45)
            positions += [x * radius, y, z * radius]
            normals += [x, 0, z]
        here, ahead = 2 * side, 2 * ((side + 1) % sides)
        indices += [here, ahead, ahead + 1, here, ahead + 1, here + 1]
        indices += [here + 1, ahead + 1, 2 * sides]
    return [*positions, 0, height + 0.3, 0], [*normals, 0, 1, 0], indices


def model() -> bytes:
    chance = random.Random(1)
    lists: dict[str, list[Any]] = defaultdict(list)
    buffer = bytearray()

    def accessor(code: str, numbers: list[Any], **fields: Any) -> int:
        packed = struct.pack(f"<{len(numbers)}{code}", *numbers)
        view = {"buffer": 0, "byteOffset": len(buffer), "byteLength": len(packed)}
        buffer.extend(packed)
        kind, component, width = ("VEC3", 5126, 3) if code == "f" else ("SCALAR", 5125, 1)
        fields |= {"type": kind, "componentType": component, "count": len(numbers) // width}
        lists["accessors"].append({"bufferView": len(lists["bufferViews"]), **fields})
        lists["bufferViews"].append(view)
        return len(lists["accessors"]) - 1

    for _ in range(MATERIALS):
        colour = [*colorsys.hsv_to_rgb(chance.random(), 0.9, 0.8), 1]
        finish = {"metallicFactor": chance.random(), "roughnessFactor": chance.uniform(0.2, 1)}
        lists["materials"].append({"pbrMetallicRoughness": {"baseColorFactor": colour, **finish}})
    for index in range(COLUMNS * ROWS):
        positions, normals, indices = prism(chance)
        axes = [positions[axis::3] for axis in range(3)]
        extent = {"min": [min(axis) for axis in axes], "max": [max(axis) for axis in axes]}
        streams = {"POSITION": accessor("f", positions, **extent), "NORMAL": accessor("f", normals)}
        primitive = {"attributes": streams, "indices": accessor("I", indices)}
        lists["meshes"].append({"primitives": [{**primitive, "material": index * 7 % MATERIALS}]})
        place = [index % COLUMNS - COLUMNS / 2, 0, index // COLUMNS - ROWS / 2]
        lists["nodes"].append({"mesh": index, "translation": place})

    lists["scenes"].append({"nodes": list(range(COLUMNS * ROWS))})
    lists["buffers"].append({"byteLength": len(buffer)})
    text = json.dumps({"asset": {"version": "2.0"}, **lists}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(buffer), b"BIN") + buffer
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
