# Copy to .github/workflows/jarvis.yml, and replace OWNER with the owner of jarvis's repository.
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
      - uses: OWNER/jarvis@v0.1.0
      - run: jarvis tick --once --trust --no-model --format github
