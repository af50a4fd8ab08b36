#!/usr/bin/env bash
# Installs what the tests need and runs them. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

need "${player_packages[@]}" Xvfb:xvfb xdotool:xdotool xclip:xclip ffmpeg:ffmpeg vim:vim nvim:neovim git:git parallel ps:procps \
    weston:weston pulseaudio:pulseaudio parec:pulseaudio-utils libvulkan-dev mesa-vulkan-drivers libegl1 libgl1-mesa-dri
exec cargo test --locked "$@"
