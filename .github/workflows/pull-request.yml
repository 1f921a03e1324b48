# Every test and linter, and a short campaign whose findings are shown on the changed lines.
name: pull request
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    permissions:
      contents: read
      security-events: write
    env:
      CCACHE_DIR: /tmp/ccache
    steps:
      - run: |
          apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: /tmp/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - run: .ci/run
      - run: build/assay fuzz --time 2m --out campaign --sarif fuzz.sarif --html campaign/report.html
      - if: failure() && hashFiles('fuzz.sarif') != ''
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: fuzz.sarif
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: campaign
          path: campaign
