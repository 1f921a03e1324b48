// Picks the literal fields out of each opData and blockData composite.
#include "oracle/gotree/op_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "backend/lang/lexer.h"

namespace assay {
namespace {

using lang::TokenKind;

struct AuxForm {
  std::string_view name;
  std::optional<Operand> integer;
  AuxKind other = AuxKind::None;
  std::string_view integer_type;
};

constexpr AuxForm aux_forms[] = {
    {""},
    {"Bool", Operand::Bool},
    {"Int8", Operand::Int8},
    {"Int16", Operand::Int16},
    {"Int32", Operand::Int32},
    {"Int64", Operand::Int64},
    {"UInt8", Operand::UInt8},
    {"Float32", Operand::Float32},
    {"Float64", Operand::Float64},
    {"String", {}, AuxKind::String},
    {"Sym", {}, AuxKind::Symbol},
    {"SymOff", Operand::Int32, AuxKind::Symbol},
    {"SymValAndOff", Operand::Int64, AuxKind::Symbol, "ValAndOff"},
    {"Typ", {}, AuxKind::Type},
    {"TypSize", Operand::Int64, AuxKind::Type},
    {"Call", {}, AuxKind::Symbol},
    {"CallOff", Operand::Int32, AuxKind::Symbol},
    {"CCop", Operand::UInt16, AuxKind::None, "Op"},
    {"FlagConstant", Operand::UInt8, AuxKind::None, "flagConstant"},
    {"ARM64BitField", Operand::Int16, AuxKind::None, "arm64BitField"},
    {"S390XCCMask", Operand::UInt8, AuxKind::None, "maskAux"},
    {"S390XCCMaskInt8", Operand::Int16, AuxKind::None, "maskAndInt8"},
    {"S390XCCMaskUint8", Operand::Int16, AuxKind::None, "maskAndUint8"},
    {"S390XRotateParams", Operand::Int32, AuxKind::None, "rotationAux"},
};

const AuxForm* find_aux_form(std::string_view name) {
  const AuxForm* form = std::ranges::find(aux_forms, name, &AuxForm::name);
  return form != std::end(aux_forms) ? form : nullptr;
}

// "UInt32" or "(UInt32,Flags)".
std::string type_expression(std::string_view type) {
  const size_t comma = type.find(',');
  if (!type.starts_with('(') || comma == std::string_view::npos) return fmt::format("typ.{}", type);
  return fmt::format("types.NewTuple(typ.{}, typ.{}", type.substr(1, comma - 1), type.substr(comma + 1));
}

class OpListReader {
 public:
  explicit OpListReader(std::string_view text) : lexer_(text, false) {}

  std::vector<ListedOp> read() {
    std::vector<ListedOp> ops;
    for (advance(); token_.kind != TokenKind::End;) {
      const std::string_view word = token_.text;
      advance();
      if ((word != "opData" && word != "blockData") || token_.kind != TokenKind::OpenBrace) continue;
      advance();
      if (token_.kind == TokenKind::Name) ops.push_back(entry(word == "blockData"));
      while (token_.kind == TokenKind::OpenBrace) {
        advance();
        ops.push_back(entry(word == "blockData"));
        if (token_.kind == TokenKind::Comma) advance();
      }
    }
    return ops;
  }

 private:
  void advance() { token_ = lexer_.next(); }

  // From the first key to just after the closing brace.
  ListedOp entry(bool is_block) {
    ListedOp op{.is_block = is_block};
    while (token_.kind != TokenKind::CloseBrace) {
      const std::string_view key = token_.text;
      advance();
      if (token_.kind != TokenKind::Colon) lang::fail(lang::start_of(key), "expected `field: value`");
      advance();
      if (key == "name") op.name = string();
      if (key == "aux") op.aux = string();
      if (key == "typ") op.default_type = type_expression(string());
      if (key == "argLength" || key == "controls") op.argument_count = integer();
      if (key == "commutative") op.commutative = token_.text != "false";
      skip_value();
    }
    advance();
    return op;
  }

  std::string string() const {
    if (token_.kind != TokenKind::String) lang::fail(lang::start_of(token_.text), "expected a string literal");
    return lang::unquote(token_.text);
  }

  int integer() const {
    if (token_.kind == TokenKind::Minus) return -1;
    int value = 0;
    const char* end = token_.text.data() + token_.text.size();
    if (std::from_chars(token_.text.data(), end, value).ptr != end)
      lang::fail(lang::start_of(token_.text), "expected a number");
    return value;
  }

  void skip_value() {
    using enum TokenKind;
    for (; token_.kind != Comma && token_.kind != CloseBrace; advance()) {
      if (token_.kind == End) lang::fail(lang::start_of(token_.text), "expected `}`");
      if (token_.kind == OpenParen || token_.kind == OpenBracket || token_.kind == OpenBrace) lexer_.skip_brackets();
    }
    if (token_.kind == Comma) advance();
  }

  lang::Lexer lexer_;
  lang::Token token_;
};

}  // namespace

std::string_view ListedOp::aux_int_type() const {
  const AuxForm* form = find_aux_form(aux);
  return form != nullptr ? form->integer_type : "";
}

std::string ListedOp::difference_from(const OpInfo& op) const {
  if (is_block != op.is_block) return is_block ? "is a block" : "is not a block";
  // A call is an uninterpreted effect, whatever its arguments and aux.
  if (op.is_call()) return "";
  if (argument_count != (op.variadic ? -1 : std::ssize(op.parameters))) {
    return argument_count < 0 ? "takes any number of arguments" : fmt::format("takes {} arguments", argument_count);
  }
  // The matcher swaps such an op's arguments, which only a commutative meaning allows.
  if (commutative && !op.commutative) return "is commutative";
  const AuxForm* form = find_aux_form(aux);
  const std::optional<Operand> integer = op.aux_int ? std::optional(op.aux_int->operand) : std::nullopt;
  if (form == nullptr || form->integer != integer || form->other != op.aux) {
    return aux.empty() ? "has no aux" : fmt::format("has the aux {}", aux);
  }
  if (default_type == "typ.Void" && !op.results.empty()) return "has no result";
  if (op.name == "NilCheck" && op.results.empty() && default_type.empty()) return "gives its argument";
  if (default_type == "typ.Mem" && op.results != std::vector{Operand::Mem}) return "gives memory";
  const bool gives_pair = default_type.starts_with("types.NewTuple");
  // Some atomic loads are listed with the type of their first result.
  const bool is_atomic = op.results.size() == 2 && op.results[1] == Operand::Mem;
  if (op.structure == Structure::None && !is_atomic && !default_type.empty() &&
      gives_pair != (op.results.size() == 2)) {
    return gives_pair ? "gives two results" : "gives one result";
  }
  return "";
}

std::vector<ListedOp> read_op_list(const SourceFile& file) {
  try {
    return OpListReader(file.text).read();
  } catch (const lang::Failure& failure) {
    throw InputError(advance({file.name, 1, 1}, file.text, failure.at - file.text.data()), failure.cause);
  }
}

}  // namespace assay
