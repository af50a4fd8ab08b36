#!/usr/bin/env bash
# Type-checks every target for Windows and macOS, and the player for web pages.
# It fails on any warning. Arguments go to cargo.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

systems=(x86_64-pc-windows-msvc aarch64-apple-darwin wasm32-unknown-unknown)

need_targets "${systems[@]}"

log=$(mktemp)
trap 'rm -f "$log"' EXIT
for system in "${systems[@]}"; do
    command=(check --all-targets)
    # Nothing else lints the code that is only for pages.
    [[ $system != wasm32-* ]] || command=(clippy --lib --no-default-features --features web)
    # Only build scripts and macros are compiled, and they run once.
    cargo "${command[@]}" --locked --target "$system" --color never \
        --config 'profile.dev.package."*".opt-level=0' "$@" 2>&1 | tee -a "$log"
done
# Denying warnings with RUSTFLAGS would build everything again. Each one points at its place with an arrow.
! grep --quiet '^ *--> ' "$log"
