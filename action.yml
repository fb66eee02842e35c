name: Install avrig
description: Puts avrig on the PATH, to test AVR and Arduino firmware without hardware
runs:
  using: composite
  steps:
    # A version's tag has a release to download. Any other commit is packaged here first.
    - shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        files=$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$REF
        if [[ $REF != v[0-9]* ]]; then
          CARGO_TARGET_DIR=$RUNNER_TEMP/avrig-build "$GITHUB_ACTION_PATH/scripts/package"
          files=file://$RUNNER_TEMP/avrig-build/dist
        fi
        "$GITHUB_ACTION_PATH/scripts/install-release" "$files" "$RUNNER_TEMP/avrig"
        echo "$RUNNER_TEMP/avrig" >>"$GITHUB_PATH"
