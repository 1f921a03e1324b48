# Four shards of a new seed each night, merged into one report. Findings that are in ci/known.json do not fail it.
# Beside them, the longer tests against other releases of Go.
name: night
on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  package:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: ci/setup --jobs && cmake --build build --target engines && cpack --config build/CPackConfig.cmake -B package
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: package/*.deb
  fuzz:
    needs: package
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: package
      - run: apt-get update && apt-get install -y ./assay_*.deb
      # The status of a finding is for the report to judge.
      - run: assay fuzz --seed "$GITHUB_RUN_ID" --shard ${{ matrix.shard }}/4 --time 2h --out shard || test $? = 1
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard
  report:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
      - run: apt-get update && apt-get install -y ./package/assay_*.deb
      - run: assay report shard-* --baseline ci/known.json --html report/fuzz.html --junit report/fuzz.xml --sarif report/fuzz.sarif
      - if: ${{ !cancelled() }}
        run: assay prove --html report/prove.html --junit report/prove.xml
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: report/fuzz.sarif
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report
  go:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: ci/setup --jobs && ci/test-go-releases && ci/test-go-miscompiles && ci/test-go-validation
