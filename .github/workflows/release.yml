name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo test --locked
      - run: cargo build --locked --release --target "$TARGET"
      - name: Pack the binary with its man page, completions and schema
        run: |
          folder="jarvis-$GITHUB_REF_NAME-$TARGET"
          mkdir -p "$folder/completions"
          cp "target/$TARGET/release/jarvis" README.md LICENSE "$folder"
          "$folder/jarvis" completions man > "$folder/jarvis.1"
          "$folder/jarvis" config schema > "$folder/jarvis.schema.json"
          for shell in bash zsh fish; do
            "$folder/jarvis" completions "$shell" > "$folder/completions/jarvis.$shell"
          done
          tar -czf "$folder.tar.gz" "$folder"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Publish the archives with their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum ./*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --generate-notes ./*.tar.gz SHA256SUMS
