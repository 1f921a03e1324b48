# A script: writes one digest of the contents of all SOURCES to OUTPUT, as a C++ string.
set(all "")
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} one)
  string(APPEND all ${one})
endforeach()
string(SHA256 digest "${all}")
file(WRITE ${OUTPUT} "\"${digest}\"\n")
