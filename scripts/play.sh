#!/usr/bin/env bash
# Installs what is missing, builds pinwheel and runs it with these arguments, or else on the windmill.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/packages.sh
source "$repository/scripts/packages.sh"

need "${player_packages[@]}"
if (($# == 0)); then
    cd "$repository"
    set -- scenes/windmill.ron
fi
exec cargo run --release --locked --manifest-path "$repository/Cargo.toml" -- "$@"
