// An aux that is a struct is printed field by field, and packed here as oracle/gotree's tables expect it.
#include "oracle/godump/aux_number.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "backend/ir/function.h"
#include "oracle/godump/brackets.h"

namespace assay::godump {
namespace {

// S390X's masks of conditions, by value.
constexpr std::string_view mask_names[] = {"Never",       "Unordered",        "Greater",        "GreaterOrUnordered",
                                           "Less",        "LessOrUnordered",  "LessOrGreater",  "NotEqual",
                                           "Equal",       "EqualOrUnordered", "GreaterOrEqual", "NotLess",
                                           "LessOrEqual", "NotGreater",       "NotUnordered",   "Always"};

[[noreturn]] void refuse(const DumpValue& value) {
  throw Unmodelled{fmt::format("the aux [{}] {{{}}} of {}", value.number, value.symbol, value.op)};
}

int64_t integer_in(std::string_view text, const DumpValue& value) {
  if (text == "true" || text == "false" || text.empty()) return text == "true";
  const std::optional<int64_t> number = to_integer(text);
  if (!number) refuse(value);
  return *number;
}

// `val=1,off=8` or `{0 63 5}`.
std::vector<int64_t> integers_in(std::string_view text, char mark, const DumpValue& value) {
  if (skip_prefix(text, "{")) text.remove_suffix(!text.empty());
  std::vector<int64_t> numbers;
  for (const std::string_view field : split_outside_brackets(text, mark)) {
    numbers.push_back(integer_in(field.substr(field.find('=') + 1), value));
  }
  return numbers;
}

double float_in(const DumpValue& value) {
  std::string_view text = value.number;
  skip_prefix(text, "+");
  double number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ptr != text.data() + text.size()) refuse(value);
  return number;
}

int64_t packed(const DumpValue& value, std::string_view form, const GoTarget& go) {
  const auto fields = [&](std::string_view text, char mark, size_t count) {
    std::vector<int64_t> numbers = integers_in(text, mark, value);
    if (numbers.size() != count) refuse(value);
    return numbers;
  };
  if (form.empty()) return integer_in(value.number, value);
  if (form == "ValAndOff" || form == "arm64BitField") {
    const std::vector<int64_t> parts = fields(value.number, ',', 2);
    const int low_bits = form == "ValAndOff" ? 32 : 8;
    return parts[0] << low_bits | (parts[1] & ((int64_t{1} << low_bits) - 1));
  }
  if (form == "flagConstant") {
    const std::vector<int64_t> flags = fields(value.number, ',', 4);
    return flags[0] | flags[1] << 1 | flags[2] << 2 | flags[3] << 3;
  }
  if (form == "rotationAux") {
    const std::vector<int64_t> parts = fields(value.symbol, ' ', 3);
    return parts[0] | parts[1] << 8 | parts[2] << 16;
  }
  if (form == "Op") {
    const Dialect::Found condition = go.dialect.find_op(value.number.empty() ? value.symbol : value.number, 1);
    if (!condition.missing.empty()) throw Unmodelled{condition.missing};
    return static_cast<int64_t>(condition.op);
  }
  const int64_t mask = std::ranges::find(mask_names, value.symbol) - std::begin(mask_names);
  if (!form.starts_with("mask") || mask == std::ssize(mask_names)) refuse(value);
  return form == "maskAux" ? mask : mask << 8 | (integer_in(value.number, value) & 0xff);
}

}  // namespace

int64_t read_aux_number(const DumpValue& value, const Dialect::Found& op, const GoTarget& go) {
  const std::optional<Parameter>& aux = go.ops[op.op].aux_int;
  if (!aux) return 0;
  if (aux->operand == Operand::Float64) return std::bit_cast<int64_t>(float_in(value));
  if (aux->operand == Operand::Float32) return std::bit_cast<int32_t>(static_cast<float>(float_in(value)));
  const int64_t number = packed(value, op.aux_int_type, go);
  const unsigned bits = operand_bits(aux->operand, go.convention.word_size);
  return bits < 8 ? number : sign_extend(number, bits / 8);
}

std::vector<int64_t> read_panic_constants(const DumpValue& value) {
  const std::vector<std::string_view> fields = split_outside_brackets(value.number, ' ');
  if (fields.size() != 3) return {integer_in(value.number, value)};
  std::vector<int64_t> constants = integers_in(fields[2].substr(fields[2].find('=') + 1), ' ', value);
  constants.insert(constants.begin(), integer_in(fields[1].substr(fields[1].find('=') + 1), value));
  return constants;
}

}  // namespace assay::godump
