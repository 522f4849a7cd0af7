# Copy to .github/workflows/jarvis.yml, and set the variable JARVIS_GIT_URL to jarvis's repository.
name: jarvis

on: [push, pull_request, merge_group]

permissions:
  contents: read

jobs:
  jarvis:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: cargo install --locked --git "$URL"
        env:
          URL: ${{ vars.JARVIS_GIT_URL }}
      - run: jarvis tick --once --trust --no-model --format github
