// Reads Go literals against their types, and the calls and expectations of `run` lines.
#pragma once

#include "backend/ir/text/type_reader.h"

namespace assay {

class LiteralReader {
 public:
  LiteralReader(const Module& module, Scanner& in, TypeReader& types) : module_(module), in_(in), types_(types) {}

  Literal read(Type type);
  Run read_run();  // Leaves the position unset.

 private:
  Literal read_untyped(Type type);
  Literal read_complex(Type type);
  Literal read_pointer(Type type);
  Literal read_address();
  Literal read_composite(Type type);
  Literal read_argument(const Run& run, Type type);
  void expect_type(Type type);

  const Module& module_;
  Scanner& in_;
  TypeReader& types_;
  int depth_ = 0;
};

PanicKind read_panic_kind(Scanner& in);

}  // namespace assay
