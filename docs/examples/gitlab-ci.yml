# Add to .gitlab-ci.yml, and set the variable JARVIS_GIT_URL to jarvis's repository.
jarvis:
  image: rust:latest
  variables:
    GIT_DEPTH: 0
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - cargo install --locked --git "$JARVIS_GIT_URL"
    - jarvis tick --once --trust --no-model --format gitlab > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
