- id: jarvis
  name: jarvis
  description: Reviews the staged change against the whole tree. Builds jarvis with cargo.
  entry: jarvis review --staged --no-model
  language: rust
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]

- id: jarvis-system
  name: jarvis
  description: Reviews the staged change against the whole tree, with the jarvis on PATH.
  entry: jarvis review --staged --no-model
  language: system
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]

- id: jarvis-commit-msg
  name: jarvis commit message
  description: Checks the message by `[commit]` in jarvis.toml. Builds jarvis with cargo.
  entry: jarvis hook commit-msg
  language: rust
  always_run: true
  stages: [commit-msg]

- id: jarvis-commit-msg-system
  name: jarvis commit message
  description: Checks the message by `[commit]` in jarvis.toml, with the jarvis on PATH.
  entry: jarvis hook commit-msg
  language: system
  always_run: true
  stages: [commit-msg]
