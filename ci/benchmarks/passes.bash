#!/usr/bin/env bash
# Each pass's time on one large function of each shape, and its growth from a tenth of the size.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

shapes=(chain nest switch block random) size=$(scaled 10000)
# Each line of `timings` is: shape, size, pass, microseconds.
for shape in "${shapes[@]}"; do
  options=(--shape "$shape")
  [[ $shape != random ]] || options=(--seed "$seed")
  for values in "$size" $((10 * size)); do
    assay gen "${options[@]}" --size "$values" >f.ssa
    for _ in 1 2 3; do
      measure assay compile f.ssa --target "${targets[0]}" --stats
      sed "1d; s/^/$shape\t$values\t/" output
    done
  done
done >timings

heading Pass "${shapes[@]}"
awk -F '\t' -v shapes="${shapes[*]}" -v size="$size" '
  !($3 in seen) { seen[$3]; passes[++count] = $3 }
  !(($1, $2, $3) in least) || $4 < least[$1, $2, $3] { least[$1, $2, $3] = $4 }
  END {
    columns = split(shapes, shape, " ")
    for (p = 1; p <= count; ++p) {
      printf "| `%s` |", passes[p]
      for (s = 1; s <= columns; ++s) {
        large = least[shape[s], 10 * size, passes[p]]
        printf " %.1f%s |", large / 1000, large < 2000 ? "" : sprintf(" (%.0fx)", large / least[shape[s], size, passes[p]])
      }
      print ""
    }
  }' timings
