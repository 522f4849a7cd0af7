# Copy to .github/workflows/jarvis-scan.yml, and replace OWNER with the owner of jarvis's repository.
name: jarvis-scan

on: [push, pull_request]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  jarvis:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/jarvis@v0.1.0
      # An upload closes every alert that it lacks, so it covers the whole tree. Exit 1 only means
      # that a finding blocks. After exit 2 the audit did not finish, and nothing is uploaded.
      - run: jarvis review --all --trust --format sarif > "$RUNNER_TEMP/jarvis.sarif" || test $? = 1
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/jarvis.sarif
