#!/usr/bin/env bash
# Checks and compilations a second, beside Go's on the same functions.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

# Empties the functions that hold the lines which Go's errors name.
leave_out_rejected() {
  grep -o 'batch\.go:[0-9]*' errors | cut -d : -f 2 >rejected || { cat errors >&2 && exit 1; }
  awk '
    FILENAME == "rejected" { rejected[$1]; next }
    /^func .*{$/ { head = $0; body = ""; inside = 1; is_rejected = 0 }
    !inside { print; next }
    { body = body $0 "\n"; if (FNR in rejected) is_rejected = 1 }
    /^}$/ { inside = 0; printf "%s", is_rejected ? head "\n\tpanic(leftOut[len(leftOut)])\n}\n" : body }' rejected batch.go >shorter.go
  ! cmp -s batch.go shorter.go || { cat errors >&2 && exit 1; }
  mv shorter.go batch.go
}

# time_go TARGET SIZE COUNT: sets `go_check` and `go_compile`, in seconds for each function.
time_go() {
  local emulator=("qemu-${1/arm64/aarch64}") build left_out
  [[ $1 != "$("$GOROOT/bin/go" env GOHOSTARCH)" ]] || emulator=()
  export GOARCH=$1
  assay gen --emit go >batch.go
  "$GOROOT/bin/go" build -o batch batch.go # The standard library is built once, and not counted.
  { assay gen --seed "$seed" --size "$2" --count "$3" --emit go && echo 'var leftOut []int'; } >batch.go
  rm batch
  while [[ ! -e batch ]]; do
    rm -f phases
    allow=012 measure "$GOROOT/bin/go" build -gcflags="-e -bench=$PWD/phases" -o batch batch.go
    [[ -e batch ]] || leave_out_rejected
  done
  build=$seconds
  measure "${emulator[@]}" ./batch
  go_check=$(calculate %g "($build + $seconds) / $3")
  go_compile=$(awk -v count="$3" '$1 ~ /be:compilefuncs/ { print $3 / 1e9 / count }' phases)
  left_out=$(grep -c 'panic(leftOut' batch.go) || return 0
  notes+=("On $1, Go rejects $left_out of the functions of $2 values, and is given them with empty bodies.")
}

# compare TARGET SIZE COUNT
compare() {
  local check checks=$((5 * $3))
  time_go "$@"
  measure assay fuzz --seed "$seed" --size "$2" --count "$checks" --targets "$1" --jobs 1
  check="$checks / $seconds"
  assay gen --seed "$seed" --size "$2" --count "$3" >batch.ssa
  tries=3 measure assay compile batch.ssa --target "$1" --jobs 1
  row "$1" "$(figure "$2")" "$(figure "$check")" "$(figure "1 / $go_check")" "$(judged "$check * $go_check" '>= 5')" \
    "$(figure "$3 / $seconds")" "$(figure "1 / $go_compile")" "$(judged "$3 / $seconds * $go_compile" '>= 5')"
}

notes=() go_total=0 count=$(scaled 2000)
heading Target Values "\`assay fuzz\`" 'Go build and run' Ratio "\`assay compile\`" "Go's backend" Ratio
for target in "${targets[@]}"; do
  compare "$target" 100 "$count"
  go_total="$go_total + $go_check"
done
measure assay fuzz --seed "$seed" --count $((2 * count)) --targets "${target_list// /,}" --jobs 1
check="2 * $count * ${#targets[@]} / $seconds" go_check="($go_total) / ${#targets[@]}"
row 'all together' 100 "$(figure "$check")" "$(figure "1 / ($go_check)")" "$(judged "$check * $go_check" '>= 5')" '' '' ''
compare "${targets[0]}" 2000 "$(scaled 100)"
((${#notes[@]} == 0)) || printf '\n%s\n' "${notes[@]}"
