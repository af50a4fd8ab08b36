# A tag such as v0.2.0 makes a draft release, with an archive for each system under the name that `cargo binstall` asks for.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # The player for web pages goes into every binary, and into the crate.
  web:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/web.sh
      # Cargo counts the files that Git ignores as changes.
      - run: cargo package --locked --no-verify --allow-dirty
      - uses: actions/upload-artifact@v4
        with:
          name: web-player
          path: web/dist
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: release-crate
          path: target/package/pinwheel-*.crate
          if-no-files-found: error

  build:
    needs: web
    strategy:
      matrix:
        include:
          # The oldest runners, since a binary needs a C library as new as the one that it was built with.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: actions/download-artifact@v4
        with:
          name: web-player
          path: web/dist
      - run: cargo build --locked --profile dist
        env:
          # So that Windows needs no Visual C++ runtime.
          CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      - run: target/dist/pinwheel check scenes/windmill.ron
      - run: target/dist/pinwheel export scenes/windmill.ron -o target/windmill.html
      - run: python scripts/archive.py target/dist "$TARGET" --version "${GITHUB_REF_NAME#v}"
        env:
          TARGET: ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.target }}
          path: |
            target/dist/pinwheel-*.tar.gz
            target/dist/pinwheel-*.zip
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
      - run: sha256sum pinwheel-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "pinwheel $GITHUB_REF_NAME" pinwheel-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
