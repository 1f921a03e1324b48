# assay_embed(TARGET FUNCTION BASE FILE...): compiles the files into TARGET, and defines
#     std::span<const SourceFile> assay::FUNCTION();
# which lists them in order of their paths relative to BASE.
function(assay_embed target function base)
  set(files ${ARGN})
  list(SORT files)
  set(data "")
  set(rows "")
  foreach(file IN LISTS files)
    file(RELATIVE_PATH name ${base} ${file})
    string(MAKE_C_IDENTIFIER "assay_${name}" label)
    string(APPEND data "extern \"C\" const char ${label}[], ${label}_end[];\n"
           "asm(R\"(.pushsection .rodata\n${label}: .incbin \"${file}\"\n${label}_end: .popsection)\");\n")
    string(APPEND rows "      {\"${name}\", {${label}, ${label}_end}},\n")
  endforeach()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "backend/source/source.h"
@data@
namespace assay {
std::span<const SourceFile> @function@() {
  static const SourceFile files[] = {
@rows@  };
  return files;
}
}
]])
  set_source_files_properties(${output} PROPERTIES OBJECT_DEPENDS "${files}")
  target_sources(${target} PRIVATE ${output})
endfunction()
