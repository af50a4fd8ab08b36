# shellcheck shell=bash
# Installs the Debian packages that are missing, saying so first. Sourced by the set-up scripts.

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
        say "only root can install what is missing. Have this run, and then try again:"
        printf '    sudo apt-get install %s\n' "${missing[*]}" >&2
        exit 1
    fi
}

is_present() {
    local package=${1#*:}
    [[ $1 == *:* ]] && command -v "${1%:*}" >/dev/null && return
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

# Where programs that Debian lacks are kept.
tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/pinwheel

# Makes `cargo` able to build for these targets.
need_targets() {
    rustup target add "$@" && return
    if ! command -v micromamba >/dev/null; then
        say "Rust's standard library for $* is missing. Install rustup or micromamba, and try again."
        exit 1
    fi
    # conda-forge's standard libraries fit only its own compiler.
    local version=1.96.0 packages=("${@/#/rust-std-}" rust)
    local toolchain=$tool_cache/rust-$version-$1
    [[ -x $toolchain/bin/cargo ]] ||
        micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge "${packages[@]/%/=$version}"
    export PATH=$toolchain/bin:$PATH "CARGO_TARGET_$(uname -m | tr '[:lower:]' '[:upper:]')_UNKNOWN_LINUX_GNU_LINKER=cc"
}
