name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Let git read a checkout that another user owns
        run: git config --global --add safe.directory '*'
      - run: scripts/package
      - name: Check that the tag is the program's version
        run: test "$(target/release/avrig --version)" = "avrig ${GITHUB_REF_NAME#v}"
      - name: Take the packages through the tutorial
        run: AVRIG_PACKAGES=target/dist scripts/test --test e2e packages
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/dist

  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - name: Check that pipx takes the wheel on another system
        run: pipx install ./avrig-*.whl && avrig --version
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./avrig-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
