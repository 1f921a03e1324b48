#!/usr/bin/env bash
# Says what the figures were measured on.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

processor=$(awk -F ': ' '/^model name/ { print $2; exit }' /proc/cpuinfo)
system=$(awk -F '"' '/^PRETTY_NAME/ { print $2 }' /etc/os-release)
heading Processor Cores System Go QEMU Seed
row "$processor" "${#cores[@]}" "$system" "$("$GOROOT/bin/go" env GOVERSION)" \
  "$(qemu-mips --version | awk 'NR == 1 { print $3 }')" "$seed"
