#!/usr/bin/env bash
# Installs pinwheel away from the checkout, from the packaged crate and from the last commit by a
# Git URL. Each copy must play the windmill and render a new project.
#
# PROFILE=dev CARGO_TARGET_DIR=target tests/install.sh reuses the dependencies that are already built.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
need "${player_packages[@]}" git:git

readonly max_crate_bytes=10000000
repository=$PWD
scratch=$(mktemp -d)
player=
trap '[[ -z $player ]] || kill "$player"; rm -rf "$scratch"' EXIT
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-$scratch/target}")
export CARGO_TARGET_DIR

fail() {
    printf 'install check: %s\n' "$*" >&2
    exit 1
}

# The arguments after the name say where cargo finds the source.
install_as() {
    cargo install --locked --profile "${PROFILE:-release}" --root "$scratch/$1" "${@:2}"
}

try_out() {
    local pinwheel=$scratch/$1/bin/pinwheel
    mkdir "$scratch/$1/home"
    cd "$scratch/$1/home"

    env -u DISPLAY -u WAYLAND_DISPLAY TMPDIR="$PWD" "$pinwheel" --size 320x180 &
    player=$!
    local deadline=$((SECONDS + 120))
    until compgen -G 'pinwheel-*/preview.png' >/dev/null; do
        ((SECONDS < deadline)) || fail "the copy from the $1 does not play the windmill"
        sleep 0.2
    done
    kill "$player"
    player=

    "$pinwheel" new garden
    "$pinwheel" render garden -o garden.gif --size 160x90 --fps 5
    [[ $(head -c 6 garden.gif) == GIF89a ]] || fail "the copy from the $1 made no GIF"
    # Only the crate has the player for web pages, and only if scripts/web.sh has run.
    if [[ $1 == crate && -f $repository/web/dist/pinwheel.js ]]; then
        "$pinwheel" export garden -o garden.html --editor
    else
        ("$pinwheel" export garden -o garden.html 2>&1 || true) | grep scripts/web.sh || fail "the copy from the $1 does not say how to get the player"
    fi
}

cargo package --locked --no-verify --allow-dirty --target-dir "$scratch/packaging"
crate=$(echo "$scratch"/packaging/package/pinwheel-*.crate)
crate_bytes=$(wc -c <"$crate")
((crate_bytes < max_crate_bytes)) || fail "the crate has $crate_bytes bytes, and registries take $max_crate_bytes"
mkdir "$scratch/source"
tar --extract --touch --file "$crate" --directory "$scratch/source" --strip-components 1
install_as crate --path "$scratch/source"
# What is installed must not depend on its source.
rm -rf "$scratch/source"
try_out crate

install_as repository --git "file://$repository" --rev "$(git -C "$repository" rev-parse HEAD)"
try_out repository
printf 'install check: both copies work; the crate has %s bytes\n' "$crate_bytes"
