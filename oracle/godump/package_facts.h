// What a dump leaves out, and must be known to give it a meaning: types, parameters, variables and data.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace assay::godump {

template <class T>
using ByName = std::map<std::string, T, std::less<>>;

struct PackageFacts {
  struct Declaration {
    std::vector<std::string> parameters, results;  // Their names, the receiver's first; `_` for none.
  };
  struct Declared {
    std::string name, place, type;  // The name is qualified if it was inlined from another package.
    bool is_parameter = false;      // Or a result.
    bool is_addressed = false;

    auto operator<=>(const Declared&) const = default;
  };
  struct Data {
    int64_t size = 0;
    std::string bytes;  // Zeros follow.
    bool is_read_only = false, has_addresses = false;
  };

  // Lines of `package NAME`, `name NAME #7`, `type #7 DEFINITION` and `func NAME a,b r`, cut by tabs. Others are passed
  // over.
  void read_declarations(std::string_view text);
  // What the compiler prints for -W and -S.
  void read_listing(std::string_view text);

  const Declaration* declaration_of(std::string_view function) const;  // An instance has that of its generic function.

  std::string package;
  ByName<std::vector<std::string>> type_names;  // Several types may be spelled alike.
  ByName<std::string> types;
  ByName<Declaration> declarations;
  std::vector<std::string> compiled;           // The functions, in order.
  ByName<std::vector<Declared>> variables_of;  // By function, with those of inlined calls.
  std::vector<std::string> wrapped;            // Those that have a namesake, for callers in assembly.
  ByName<Data> data;
};

}  // namespace assay::godump
