# Add to .gitlab-ci.yml, and set the variable JARVIS_REPOSITORY to the address of jarvis's repository.
jarvis:
  # Or any image with git, curl and what your gates need.
  image: buildpack-deps:bookworm
  variables:
    GIT_DEPTH: 0
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - curl -fsSL -o /tmp/install.sh "$JARVIS_REPOSITORY/releases/download/v0.1.0/install.sh"
    - sh /tmp/install.sh --to /usr/local/bin
    - jarvis tick --once --trust --no-model --format gitlab > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
