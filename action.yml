name: Install jarvis
description: Puts jarvis on PATH, from a release whose checksum it verifies, or else from a cached source build.

inputs:
  version:
    description: A release's tag, or `latest`. By default, the version of the action itself.
    required: false
    default: ""

runs:
  using: composite
  steps:
    - id: release
      name: Download the release
      shell: sh
      run: sh "$GITHUB_ACTION_PATH/packaging/action.sh" download
      env:
        WANTED_VERSION: ${{ inputs.version }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
    - id: cache
      if: steps.release.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.release.outputs.key }}
        path: ${{ steps.release.outputs.file }}
    - name: Build from source
      if: steps.release.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: sh
      run: sh "$GITHUB_ACTION_PATH/packaging/action.sh" build
    # At once, since a cache is otherwise saved only by a job that passes.
    - if: steps.release.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.release.outputs.key }}
        path: ${{ steps.release.outputs.file }}
