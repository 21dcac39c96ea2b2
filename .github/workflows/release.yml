name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # In the oldest system that the database runs on, so that the binary runs there too.
          - { runner: ubuntu-24.04, container: "ubuntu:22.04", platform: linux-x86_64 }
          - { runner: macos-15, container: "", platform: macos-arm64 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 40
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - name: Install git, Python, and the libraries of the database, the window and the keyring
        if: runner.os == 'Linux'
        env:
          DEBIAN_FRONTEND: noninteractive
        # setup-python's build for the runner would need a newer glibc than the container has.
        run: |
          apt-get update
          apt-get install -y software-properties-common gnupg
          add-apt-repository -y ppa:deadsnakes/ppa
          apt-get install -y git gcc pkg-config python3.12-dev python3.12-venv \
            libgomp1 libssl3 libstdc++6 gir1.2-webkit2-4.1 libgirepository1.0-dev libcairo2-dev \
            xvfb xauth x11-utils dbus gnome-keyring
          python3.12 -m venv /opt/python
          echo /opt/python/bin >> "$GITHUB_PATH"
      - name: Install the database's libraries
        if: runner.os == 'macOS'
        run: brew install libomp openssl@3
      - uses: actions/setup-python@v6
        if: runner.os == 'macOS'
        with:
          python-version: "3.12"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build and try both forms
        run: |
          mkdir release
          REPOBRAIN_COMPILE=1 python3 -m pip wheel --quiet --no-deps --wheel-dir release .
          packaging/build
          ./run-tests -m slow tests/packaging/test_binary.py
          tar -C dist -czf "release/repobrain-$PLATFORM.tar.gz" repobrain
          packaging/build --onefile
          ./run-tests -m slow tests/packaging/test_binary.py
          cp dist/repobrain "release/repobrain-$PLATFORM"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: release

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: release
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          cd release
          sha256sum repobrain-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --generate-notes repobrain-* SHA256SUMS
