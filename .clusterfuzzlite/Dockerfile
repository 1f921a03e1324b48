FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
# The image's own clang compiles the targets. clang-19 and lld-19 cross-build the guests.
RUN apt-get update && apt-get install -y --no-install-recommends \
    clang-19 lld-19 ninja-build g++ libabsl-dev libfmt-dev libgmp-dev libssl-dev
# That clang is newer than the one whose warnings the project treats as errors.
ENV CXXFLAGS="$CXXFLAGS -w"
COPY . $SRC/assay
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/assay
