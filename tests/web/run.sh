#!/usr/bin/env bash
# Builds the web player and the manual's site, and tests them in browsers. It installs what it lacks.
#
# run.sh [--no-build | --no-run] [pages/NAME.test.js]...
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

need "${player_packages[@]}" npm:npm chromium:chromium firefox-esr:firefox-esr Xvfb:xvfb libegl1 libgl1 libgl1-mesa-dri
if [[ ${1:-} == --no-build ]]; then
    shift
else
    scripts/web.sh
    # With the example, the binary has the features that the tests have, and so shares their dependencies.
    cargo build --locked --bin pinwheel --example manual
    scripts/manual.sh
    npm --prefix tests/web ci --no-audit --no-fund --silent
    [[ ${1:-} != --no-run ]] || exit 0
fi
cd tests/web
(($#)) || set -- pages/*.test.js
node --test --test-concurrency=1 --test-reporter=spec "$@"
