// The .ssa text format, read and written. docs/ir.md describes it.
#pragma once

#include "backend/ir/module.h"

namespace assay {

// Parses and verifies. Raises InputError. If `targets` is empty, a function must be well typed for some word size;
// otherwise for each of theirs. A file with a `target` line is for that target alone, which must be among them.
std::unique_ptr<Module> parse_module(const SourceFile& file, std::span<const Target* const> targets = {});
// What follows `run`: "inc(41)".
Run parse_run(Module& module, const SourceFile& text);

std::string to_string(const Module& module);
// The module with other bodies for its functions (one for each, in order), such as their compiled copies.
std::string to_string(const Module& module, std::span<const Function* const> bodies);
// Only what `f` and the runs need: a file that stands alone.
std::string excerpt(const Function& f, std::span<const Run> runs);
std::string excerpt(std::span<const Function* const> functions, std::span<const Run> runs);
std::string to_string(const Function& f);
std::string to_string(const Value& value);  // "v4 = Add64 <int64> v2 v3", or a terminator.
std::string to_string(const Literal& literal, Type type);
std::string describe(const CompilerFault& fault);  // With the value at fault.
// Such a symbol is never declared: it is written as its text, wherever it is used.
bool is_string_constant(const Symbol* symbol);
std::string quote(const std::string& bytes);
std::string to_string(const Run& run);       // The whole line.
std::string call_to_string(const Run& run);  // "inc(41)"

}  // namespace assay
