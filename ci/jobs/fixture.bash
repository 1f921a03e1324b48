#!/usr/bin/env bash
# Sourced by the scripts beside it: an empty folder to work in, the program, and a campaign that has findings.
# ASSAY names another program, such as one with a planted fault.
set -euo pipefail
shopt -s inherit_errexit
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
[[ -n ${ASSAY:-} ]] || "$top/ci/setup" --jobs >&2
export ASSAY=${ASSAY:-$top/build/assay}
work=$(mktemp -d)
at_exit() { :; }
trap 'at_exit; rm -rf "$work"' EXIT
cd "$work"
cp "$top/corpus/rules/refuted.rules" wrong.rules

fail() { echo "$(basename "$0"): $*" >&2 && exit 1; }

# Runs a command that must end with the given status.
expect_status() {
  local status=0
  "${@:2}" || status=$?
  ((status == $1)) || fail "status $status, not $1, from: ${*:2}"
}

# What the folders come to, without what depends on the clock or on their names. A case's folder is named by its bytes.
outcome() {
  expect_status 1 "$ASSAY" report --json --rule-counts "$@" 2>/dev/null |
    jq 'del(.seconds, .findings[].replay) | .findings[].case |= (split("/") | .[-2])'
}
