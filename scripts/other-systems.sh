#!/usr/bin/env bash
# Type-checks every target for Windows and macOS, and the library with no features for the web.
# It fails on any warning. Arguments go to `cargo check`.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

systems=(x86_64-pc-windows-msvc aarch64-apple-darwin wasm32-unknown-unknown)

need_targets "${systems[@]}"

log=$(mktemp)
trap 'rm -f "$log"' EXIT
for system in "${systems[@]}"; do
    targets=(--all-targets)
    [[ $system != wasm32-* ]] || targets=(--lib --no-default-features)
    # Only build scripts and macros are compiled, and they run once.
    cargo check --locked "${targets[@]}" --target "$system" --color never \
        --config 'profile.dev.package."*".opt-level=0' "$@" 2>&1 | tee -a "$log"
done
# Denying warnings with RUSTFLAGS would build everything again. Each one points at its place with an arrow.
! grep --quiet '^ *--> ' "$log"
