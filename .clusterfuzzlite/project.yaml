language: c++
base_os_version: ubuntu-24-04
# MemorySanitizer would need instrumented builds of Abseil, GMP and OpenSSL.
sanitizers:
  - address
  - undefined
# The others would not call the mutator that keeps functions well typed.
fuzzing_engines:
  - libfuzzer
