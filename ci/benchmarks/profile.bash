#!/usr/bin/env bash
# Where the CPU time of a campaign goes, by the folder of each sample's function.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

# Each line of `homes` is: symbol, folder. The allocation checkers count as a folder of their own.
find "$top"/build/{backend,oracle,fuzz}/CMakeFiles/assay_{backend,oracle,fuzz}.dir -name '*.o' 2>/dev/null >objects || true
sort objects | xargs llvm-nm-19 --defined-only --print-file-name |
  sed -nE 's|/validate/allocation|/allocation/|; s|^.*/assay_([a-z]+)\.dir/([a-z]+)/[^ ]* [0-9a-f]+ [tTW] (.*)$|\3 \1/\2|p' >homes

measure perf record --quiet --freq 2000 -o samples assay fuzz --seed "$seed" --count "$(scaled 3000)" \
  --targets "${target_list// /,}" --jobs 1
heading Part Share
perf script -i samples --no-demangle -F comm,ip,sym,dso | awk '
  BEGIN {
    name("backend/rewrite backend/lang", "matching rules, and evaluating their conditions and op meanings")
    name("backend/passes", "passes")
    name("backend/regalloc", "register allocation")
    name("backend/target backend/object backend/debug", "encoding, and location lists")
    name("backend/ir backend/ops", "copying, editing, analysing and verifying IR; laying out inputs")
    name("oracle/interp", "interpreting, and comparing outcomes")
    name("oracle/allocation", "checking allocation and location lists")
    name("oracle/validate oracle/smt", "validating a sample of the checks")
    name("fuzz/gen", "generating")
    name("fuzz/exec", "linking, and marshalling for guests")
  }
  function name(folders, part,  list, i) { for (i = split(folders, list); i > 0; --i) parts[list[i]] = part }
  FILENAME == "homes" { if (!($1 in home)) home[$1] = $2; next }
  $1 != "assay" { ++samples["guests, and QEMU"]; ++total; next }
  { ++samples[$NF ~ /kernel/ ? "the kernel" : $NF ~ /libz3/ ? parts["oracle/smt"] : \
              $NF ~ /\.so/ ? "shared libraries: mostly allocating and copying" : \
              home[$3] in parts ? parts[home[$3]] : "the rest"]; ++total }
  END { for (part in samples) printf "| %s | %.1f%% |\n", part, 100 * samples[part] / total; exit total == 0 }' homes - |
  sort -t '|' -k 3,3nr
