// Reads Go's spelling of types, and resolves the names that a file declares, in whatever order it declares them.
#pragma once

#include <map>

#include "backend/ir/module.h"
#include "backend/source/scanner.h"

namespace assay {

// Counts how deep a recursive reader is, and refuses to go past the limit.
class Nesting {
 public:
  static constexpr int limit = 100;

  Nesting(Scanner& in, int& depth) : depth_(depth) {
    if (depth == limit) in.fail("nested more than 100 deep");
    ++depth_;
  }
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

struct ParsedSignature {
  Type type;
  std::vector<std::string> parameter_names;
};

class TypeReader {
 public:
  TypeReader(Module& module, Scanner& in);
  TypeReader(const TypeReader& defined, Scanner& in);  // For another thread, after define_all().

  // Notes the declaration whose name comes next, and leaves its definition for later.
  void declare();
  void define_all();

  Type read() { return read(true); }
  Type read_value_type();  // Also mem, flags, void, and tuples.
  ParsedSignature read_signature();
  bool starts_type();

 private:
  struct Declaration {
    size_t offset = 0;  // Of its definition.
    Type type = nullptr;
    bool defined = false;
    bool defining = false;
    int depth = 0;
  };

  Type read(bool needs_layout);
  Type read_unchecked(bool needs_layout);
  Type resolve(Declaration& declaration, bool needs_layout);
  void read_fields(std::vector<Field>& fields);
  std::vector<Field> read_parameters();

  Module& module_;
  Scanner& in_;
  std::map<std::string_view, Declaration> declarations_;
  std::vector<Declaration*> in_order_;
  int depth_ = 0;
  int deepest_ = 0;
};

}  // namespace assay
