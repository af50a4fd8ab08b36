# shellcheck shell=bash
# Installs the Debian packages that are missing, saying so first. Sourced by the set-up scripts.
# With no root and no sudo they are unpacked into a cache folder, and this shell is pointed at it.

unpacked="${XDG_CACHE_HOME:-$HOME/.cache}/pinwheel/packages"

say() { printf 'pinwheel set-up: %s\n' "$*" >&2; }

# What it takes to build pinwheel and to open its window.
player_packages=(cc:gcc libc6-dev libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon0 libxkbcommon-x11-0 libvulkan1)
# Mesa brings lavapipe, which draws without a GPU. A machine with a driver needs no other.
compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null ||
    compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null ||
    player_packages+=(mesa-vulkan-drivers)

# Each argument is a PACKAGE, or PROGRAM:PACKAGE if that program from anywhere else will do.
need() {
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu, so nothing is installed. If something is missing, look for: ${*#*:}"
        return
    fi
    local wanted missing=()
    for wanted; do
        is_present "$wanted" || missing+=("${wanted#*:}")
    done
    if ((${#missing[@]} == 0)); then
        :
    elif ((EUID == 0)); then
        say "installing with apt-get: ${missing[*]}"
        install_with env "${missing[@]}"
    elif can_sudo "${missing[@]}"; then
        install_with sudo "${missing[@]}"
    else
        say "without root, unpacking into $unpacked: ${missing[*]}"
        unpack "${missing[@]}"
    fi
    [[ ! -d $unpacked/root ]] || use_unpacked
}

is_present() {
    local package=${1#*:}
    [[ $1 == *:* ]] && command -v "${1%:*}" >/dev/null && return
    [[ -e $unpacked/done/$package ]] && return
    [[ $(dpkg-query --show --showformat '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^|\ )installed ]]
}

can_sudo() {
    command -v sudo >/dev/null || return
    say "installing with sudo apt-get: $*"
    sudo --non-interactive true 2>/dev/null || { [[ -t 0 ]] && sudo --validate; }
}

install_with() {
    local apt=("$1" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    # One dead source in the list must not stop the others from being used.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install --yes --no-install-recommends --no-remove "${@:2}" >&2
}

unpack() {
    if [[ " $* " == *" gcc "* || " $* " == *" libc6-dev "* ]]; then
        say "Rust needs a linker, which only root can install: apt-get install gcc libc6-dev"
        return 1
    fi
    local archive root=$unpacked/root
    local apt=(apt-get -qq -o Debug::NoLocking=true -o "Dir::State::Lists=$unpacked/apt/lists" -o "Dir::Cache=$unpacked/apt")
    mkdir -p "$unpacked"/{apt/{lists,archives}/partial,done} "$root"
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install --yes --no-install-recommends --download-only "$@" >&2
    for archive in "$unpacked"/apt/archives/*.deb; do
        dpkg-deb --extract "$archive" "$root"
    done
    rm -rf "$unpacked/apt"

    # These name files by where root would have put them. Bare names are searched for.
    find "$root" -path '*/vulkan/icd.d/*.json' -exec sed -i 's|"/usr/lib/[^"]*/|"|' {} +
    [[ ! -e $root/usr/bin/Xvfb ]] || LC_ALL=C sed -i 's|\x00/usr/bin\x00|\x00\x00usr/bin\x00|' "$root/usr/bin/Xvfb"
    [[ ! -e $root/usr/bin/vim.basic ]] || ln -sf vim.basic "$root/usr/bin/vim"
    if [[ -e $root/usr/bin/Xvfb && -d $root/usr/share/X11/xkb ]]; then
        mkdir -p "$unpacked/bin"
        printf '#!/bin/bash\nexec %q -xkbdir %q "$@"\n' "$root/usr/bin/Xvfb" "$root/usr/share/X11/xkb" >"$unpacked/bin/Xvfb"
        chmod +x "$unpacked/bin/Xvfb"
    fi
    (cd "$unpacked/done" && touch -- "$@")
}

use_unpacked() {
    local folder root=$unpacked/root
    for folder in "$root"/{,usr/}lib/*-linux-*/{,blas,lapack,pulseaudio} "$root/usr/lib"; do
        [[ ! -d $folder ]] || export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder
    done
    export PATH=$PATH:$unpacked/bin:$root/usr/bin
    export XDG_DATA_DIRS=${XDG_DATA_DIRS:-/usr/local/share:/usr/share}:$root/usr/share
    [[ ! -d $root/usr/share/X11/xkb ]] || export XKB_CONFIG_ROOT=$root/usr/share/X11/xkb
    [[ ! -d $root/usr/share/X11/locale ]] || export XLOCALEDIR=$root/usr/share/X11/locale
    [[ ! -d $root/usr/share/nvim ]] || export VIMRUNTIME=$root/usr/share/nvim/runtime
    [[ ! -d $root/usr/lib/git-core ]] || export GIT_EXEC_PATH=$root/usr/lib/git-core
}
