name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  JARVIS_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal --target "$TARGET" && rustup default stable
      - run: cargo test --locked
        if: ${{ !endsWith(matrix.target, '-musl') }}
      - run: packaging/build "$TARGET" --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: built
      # Every platform has built the same npm wrapper, so they are copied one after the other.
      - run: mkdir dist && for platform in built/*; do cp "$platform"/* dist; done
      - run: packaging/finish-release dist "$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}

  # Both registries must first be told to trust this workflow; see docs/packages.md.
  registries:
    needs: publish
    if: vars.PUBLISH_PACKAGES == 'true'
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - run: |
          gh release download "$GITHUB_REF_NAME" --pattern '*.whl' --dir wheels
          gh release download "$GITHUB_REF_NAME" --pattern '*.tgz' --dir npm
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
          skip-existing: true
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Publish the platforms' packages, and then the one that depends on them
        run: for package in ./npm/jarvis-git-[a-z]*.tgz ./npm/jarvis-git-[0-9]*.tgz; do npm publish "$package"; done
