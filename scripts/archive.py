#!/usr/bin/env python3
"""Packs a built binary for a release, with its licences and the notices of every crate in it."""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
OWN_FILES = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE"]
# Fonts carry licences of their own, such as `fonts/OFL.txt`.
NOTICE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice|^fonts/.*\.txt$", re.IGNORECASE)

Package = dict[str, Any]


def cargo(*arguments: str) -> str:
    return subprocess.check_output(
        ["cargo", *arguments, "--locked"], cwd=REPOSITORY, encoding="utf-8"
    )


def packages_for(target: str, *features: str) -> list[Package]:
    edges = ["--edges", "normal,no-proc-macro"]
    tree = cargo("tree", "--target", target, *edges, "--prefix", "none", *features)
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = cargo("metadata", "--format-version", "1", "--filter-platform", target, *features)
    known = json.loads(metadata)["packages"]
    return [package for package in known if (package["name"], f"v{package['version']}") in used]


def packages_in_binary(target: str) -> list[Package]:
    """pinwheel first, then its dependencies and those of its web player, by name."""
    web = packages_for("wasm32-unknown-unknown", "--no-default-features", "--features", "web")
    packages = {package["id"]: package for package in packages_for(target) + web}.values()
    return sorted(packages, key=lambda package: (package["source"] is not None, package["name"]))


def notice_texts(package: Package) -> list[str]:
    folder = Path(package["manifest_path"]).parent
    files = (file for file in folder.rglob("*") if file.suffix != ".rs" and file.is_file())
    found = (file for file in files if NOTICE_NAME.search(file.relative_to(folder).as_posix()))
    return [file.read_text(encoding="utf-8", errors="replace").strip() for file in sorted(found)]


def notices(packages: list[Package]) -> str:
    """Lists each crate, and then each distinct text once."""
    lines = [
        "pinwheel contains these crates. The source of each is at https://crates.io/crates/NAME/VERSION.",
        "",
    ]
    users: defaultdict[str, list[str]] = defaultdict(list)
    for package in packages:
        name = f"{package['name']} {package['version']}"
        authors = ", ".join(package["authors"]) or "its contributors"
        lines.append(f"{name}: {package['license']}, by {authors}")
        for text in notice_texts(package):
            users[text].append(name)
    for text, names in users.items():
        lines += ["", "=" * 100, f"From {', '.join(names)}:", "", text]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the binary, and gets the archive")
    parser.add_argument("target", help="such as x86_64-unknown-linux-gnu")
    parser.add_argument("--version", help="refuse to pack any other")
    arguments = parser.parse_args()
    own, *others = packages_in_binary(arguments.target)
    if arguments.version not in (None, own["version"]):
        parser.error(f"Cargo.toml has version {own['version']}")
    binary, kind = (
        ("pinwheel.exe", "zip") if "windows" in arguments.target else ("pinwheel", "gztar")
    )
    name = f"pinwheel-{arguments.target}"
    with tempfile.TemporaryDirectory() as scratch:
        content = Path(scratch, name)
        content.mkdir()
        for file in [arguments.folder / binary, *(REPOSITORY / name for name in OWN_FILES)]:
            shutil.copy(file, content)
        (content / "THIRD-PARTY-NOTICES.txt").write_text(notices(others), encoding="utf-8")
        print(shutil.make_archive(str(arguments.folder.resolve() / name), kind, scratch, name))


if __name__ == "__main__":
    main()
