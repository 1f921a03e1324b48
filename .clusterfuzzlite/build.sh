#!/usr/bin/env bash
# Builds the fuzz targets for ClusterFuzzLite or OSS-Fuzz, from the checkout in $SRC/assay into $OUT.
set -euo pipefail

source=$SRC/assay
build=$WORK/build-$SANITIZER
# Abseil and fmt are the distribution's, so they are built for libstdc++.
CXXFLAGS=${CXXFLAGS//-stdlib=libc++/}
export CC CXX CFLAGS CXXFLAGS

cmake -S "$source" -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DASSAY_TESTS=OFF \
  -DASSAY_ENGINES_ONLY=ON -DASSAY_FUZZING_ENGINE="$LIB_FUZZING_ENGINE"
cmake --build "$build" --target assay_libfuzzer

program=$build/libexec/assay/libfuzzer
if readelf --dynamic "$program" | grep NEEDED | grep -vE '\[(lib(c|m|dl|rt|pthread|resolv)\.so|ld-linux)'; then
  echo "the machines that run the targets do not have these libraries" >&2
  exit 1
fi

# The program is the fuzz target that it is named after.
for target in pipeline allocator native ssa rules; do
  kind=ssa
  [[ $target != rules ]] || kind=rules
  cp "$program" "$OUT/$target"
  (cd "$source/corpus/seeds" && cmake -E tar cf "$OUT/${target}_seed_corpus.zip" --format=zip ./*."$kind")
  printf '[libfuzzer]\nmax_len = 16384\nentropic = 0\n' >"$OUT/$target.options"
done
