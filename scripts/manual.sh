#!/usr/bin/env bash
# Builds the manual as a site, into target/manual/book. It installs what it lacks, and builds the player if that is missing.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

version=0.5.2
mdbook=$tool_cache/mdbook-$version
if [[ ! -x $mdbook/bin/mdbook ]]; then
    say "installing mdBook $version into $mdbook"
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$mdbook" --channel conda-forge "mdbook=$version"
    else
        cargo install mdbook --version "=$version" --locked --debug --root "$mdbook"
    fi
fi
[[ -f web/dist/pinwheel.js ]] || scripts/web.sh

manual=${CARGO_TARGET_DIR:-target}/manual
rm -rf "$manual"
cargo run --locked --example manual -- "$manual/src"
cp web/manual/book.toml web/manual/players.css "$manual"
"$mdbook/bin/mdbook" build "$manual"
