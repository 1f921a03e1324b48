// Go's types, as the compiler spells them, turned into types of the IR with the same layout.
#pragma once

#include "backend/ir/type.h"
#include "oracle/godump/package_facts.h"

namespace assay::godump {

// Maps, channels and functions are unsafe.Pointer, and so is a pointer to what is unknown or several pointers away.
class GoTypes {
 public:
  GoTypes(const PackageFacts& facts, TypeTable& table, unsigned word_size)
      : facts_(facts), table_(table), word_size_(word_size) {}

  // These raise Unmodelled.
  Type read(std::string_view text) { return read(text, 0); }
  // A tuple too. An aggregate of one leaf is that leaf, since Go lets each stand for the other.
  Type of_value(std::string_view text);
  // `func(a, b) (c, d)` or `method(r) func(a) c`. The receiver is the first parameter.
  void read_signature(std::string_view text, std::vector<Type>& parameters, std::vector<Type>& results);

  Type read_or_byte(std::string_view text) { return read_or(text, types::uint8, 0); }  // uint8, if it is not known.

  // Whether Go keeps a variable of the type in values, as long as its address is not taken. False if unknown.
  bool is_kept_in_values(std::string_view text);

 private:
  Type read(std::string_view text, unsigned pointers);
  Type read_or(std::string_view text, Type otherwise, unsigned pointers);
  Type read_new(std::string_view text, unsigned pointers);
  Type read_element(std::string_view text, unsigned pointers);
  Type read_struct(std::string_view fields, unsigned pointers);
  Type read_named(std::string_view name, unsigned pointers);

  const PackageFacts& facts_;
  TypeTable& table_;
  const unsigned word_size_;
  std::map<unsigned, ByName<Type>> known_;  // By the number of pointers that lead to them.
};

}  // namespace assay::godump
