#!/usr/bin/env bash
# The code that Assay and Go make of corpus/kernels: its speed on amd64, and its size on every target. Fails if the two
# compute different results.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

export GOAMD64=v3 GOARM=7 # Go may use the instructions that Assay does.
kernels=$top/corpus/kernels
rounds=$(scaled 10)
cat "$top"/backend/*/*.cpp >text
cat "$kernels"/*.ssa >kernels.ssa
cp "$kernels"/*.go "$kernels/drivers/main.go" .

# Each line of `sizes` is: side, target, function, bytes.
for target in "${targets[@]}"; do
  assay compile kernels.ssa --target "$target" -o "$target.o"
  llvm-nm-19 --print-size --radix=d --defined-only "$target.o" |
    awk -v target="$target" '{ print "assay", target, $4, $2 + 0 }'
  GOARCH=$target "$GOROOT/bin/go" tool compile -p main -S -o go.o "$kernels"/*.go |
    awk -v target="$target" '$2 == "STEXT" { sub(/.*\./, "", $1); sub(/.* size=/, $1 " "); print "go", target, $1, $2 }'
done >sizes

assay compile kernels.ssa --target amd64 -o native.o
# With -l, Go does not inline one into its driver.
clang-19 -O2 -fuse-ld=lld -o assay "$kernels/drivers/main.c" native.o
"$GOROOT/bin/go" build -gcflags=-l -o go ./*.go

# Each line of `timings` is: side, kernel, nanoseconds, checksum. The sides take turns, so that both meet the same load.
for ((round = 0; round < rounds; ++round)); do
  for side in assay go; do
    "./$side" <text 2>&1 | sed "s/^/$side /"
  done
done >timings

heading Kernel 'Assay, µs' 'Go, µs' Ratio "${targets[@]/#/Size on }"
awk -v list="$target_list" '
  FILENAME == "sizes" { bytes[$1, $2, $3] = $4; next }
  FILENAME == "timings" {
    if (!($2 in checksum)) checksum[$2] = $4
    if ($4 "" != checksum[$2]) { print "the checksums of " $2 " differ" >"/dev/stderr"; failed = 1; exit }
    if (!(($1, $2) in least) || $3 < least[$1, $2]) least[$1, $2] = $3
    next
  }
  FNR == 1 { name = FILENAME; gsub(/.*\/|\.ssa$/, "", name); names[++count] = name }
  $1 == "func" { sub(/\(.*/, "", $2); owner[$2] = name }
  function ratio(column, ours, theirs) { logs[column] += log(ours / theirs); printf " %.2f |", ours / theirs }
  END {
    if (failed) exit 1
    columns = split(list, targets)
    for (key in bytes) {
      split(key, part, SUBSEP)
      if (part[3] in owner) sum[part[1], part[2], owner[part[3]]] += bytes[key]
    }
    for (i = 1; i <= count; ++i) {
      name = names[i]
      printf "| `%s` | %.0f | %.0f |", name, least["assay", name] / 1000, least["go", name] / 1000
      ratio(0, least["assay", name], least["go", name])
      for (t = 1; t <= columns; ++t) ratio(t, sum["assay", targets[t], name], sum["go", targets[t], name])
      print ""
    }
    printf "| geometric mean | | |"
    for (t = 0; t <= columns; ++t) printf " %.2f |", exp(logs[t] / count)
    print ""
  }' sizes timings "$kernels"/*.ssa
