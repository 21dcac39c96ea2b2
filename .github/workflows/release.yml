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
          # The oldest system that the database runs on, so that the binary runs there too.
          - { runner: ubuntu-22.04, platform: linux-x86_64 }
          - { runner: macos-15, platform: macos-arm64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the window's and the keyring's libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y gir1.2-webkit2-4.1 libgirepository1.0-dev libcairo2-dev \
            xvfb xauth x11-utils dbus gnome-keyring
      - name: Build and try both forms
        run: |
          mkdir release
          packaging/build
          ./run-tests -m slow tests/packaging/test_binary.py
          tar -C dist -czf "release/repobrain-$PLATFORM.tar.gz" repobrain
          packaging/build --onefile
          ./run-tests -m slow tests/packaging/test_binary.py
          cp dist/repobrain "release/repobrain-$PLATFORM"
      - uses: actions/upload-artifact@v4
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
      - uses: actions/download-artifact@v5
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
