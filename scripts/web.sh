#!/usr/bin/env bash
# Builds the player for web pages into web/dist, where the next `cargo build` finds it. It installs what it lacks.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

need cc:gcc libc6-dev npm:npm zstd:zstd
need_targets wasm32-unknown-unknown

# The program must be of the very version of the library.
version=$(grep --after-context 1 '^name = "wasm-bindgen"$' Cargo.lock | grep --only-matching '[0-9][0-9.]*')
bindgen=$tool_cache/wasm-bindgen-$version
if [[ ! -x $bindgen/bin/wasm-bindgen ]]; then
    say "installing wasm-bindgen $version into $bindgen"
    # Optimising it would take longer than it ever runs.
    CARGO_PROFILE_DEV_DEBUG=false cargo install wasm-bindgen-cli --version "=$version" --locked --debug --bin wasm-bindgen --root "$bindgen"
fi

built=${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/web
flags=(
    -C target-feature=+simd128
    # These names hold a generic function's types, by which web/build/parts.js sorts it.
    -C symbol-mangling-version=v0
    # Panics name source files, and no page is to say where this was built.
    "--remap-path-prefix=$HOME=~" "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src=crates"
)
own_flags=(-C link-arg=-zstack-size=16777216 -C "link-arg=-Map=$built/pinwheel.map")
# As little inlining and unrolling as when optimising for size.
for limit in inline-threshold=50 inlinehint-threshold=50 unroll-threshold=0 unroll-partial-threshold=0 unswitch-threshold=0; do
    own_flags+=(-C "llvm-args=-$limit")
done
CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") \
    cargo rustc --locked --lib --crate-type cdylib --target wasm32-unknown-unknown --profile web \
    --no-default-features --features web -- "${own_flags[@]}"

# Writing the same files again would have `cargo build` start over.
if [[ ! -f web/dist/pinwheel.js || -n $(find "$built/pinwheel.wasm" src shaders web/{src,build,package-lock.json} -newer web/dist/pinwheel.js) ]]; then
    npm --prefix web ci --no-audit --no-fund --silent
    "$bindgen/bin/wasm-bindgen" --target web --omit-default-module-path --out-dir web/generated "$built/pinwheel.wasm"
    node web/build/bundle.js "$built/pinwheel.map"
fi
