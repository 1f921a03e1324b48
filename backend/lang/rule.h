// A rewrite rule, resolved against an op table and lowered to terms. The engine runs this form, and the prover proves
// it.
#pragma once

#include "backend/lang/term.h"
#include "backend/ops/op_table.h"

namespace assay {

// One value of the match. A name that occurs twice is one node with two parents: both must be the same value.
struct MatchNode {
  Op op = Op::Invalid;  // Invalid matches any value.
  std::vector<uint16_t> args;
  bool more_args = false;  // `___`: further arguments are allowed.
  std::string name;        // May be empty.
};

// What terms can read of a match node. All are 64 bits wide: handles, and aux_int as a Value stores it.
enum class MatchField : uint8_t { Value, Type, AuxInt, Aux };
constexpr unsigned match_input(unsigned node, MatchField field) { return 4 * node + static_cast<unsigned>(field); }

struct ResultNode {
  enum class Kind : uint8_t {
    New,       // A new value.
    Matched,   // Match node `matched`.
    Computed,  // The value whose handle is `value`, as in x.Args[i].
  };

  Kind kind = Kind::New;
  uint16_t matched = 0;
  Term value = Term::None;

  Op op = Op::Invalid;
  std::vector<uint16_t> args;  // Earlier result nodes.
  // 64 bits wide, as for MatchField. With no type, the root keeps the matched value's and others take default_type;
  // with no aux, it is zero.
  Term type = Term::None;
  Term aux_int = Term::None;
  Term aux = Term::None;
  std::string name;
};

// One expansion of a rule's alternatives. If the root of the match is a block kind, it matches a terminator.
struct Rule {
  SourcePosition position;  // Of its first line.
  std::string text;         // On one line, with this expansion's choices.
  // What the rule uses that Assay does not know: an op, a helper or a construct. If set, the rest is meaningless.
  std::string unsupported;

  std::vector<MatchNode> match;  // The root is first; the rest are in order of first occurrence.
  TermGraph graph;
  // All must hold. First the match's own tests (<t> or [c] that are not new names), then the parts of `&& ... &&`.
  std::vector<Term> conditions;
  // True where the conditions, evaluated in order, or then the result's expressions would panic in Go.
  Term crashes = Term::None;
  std::vector<ResultNode> result;        // The root is last.
  std::optional<uint16_t> result_block;  // `@x.Block`: new values go in the block of this match node.
  bool swaps_successors = false;
};

// How another compiler's rules are read: which of the table's ops it has, and where its helpers are.
class Dialect {
 public:
  struct Found {
    Op op = Op::Invalid;
    std::string missing;            // If there is no such op, what Rule::unsupported says.
    std::string_view default_type;  // A Go expression; empty if a new value must be given a type.
    std::string_view aux_int_type;  // A type of the helpers' to use instead of the operand's own; may be empty.
  };

  static constexpr size_t any_count = SIZE_MAX;  // Of arguments: for `...`.

  virtual ~Dialect() = default;
  virtual std::span<const SourceFile> helper_files() const = 0;
  virtual std::span<const SourceFile> host_files() const = 0;  // Like host.go; they hide helpers of the same name.
  virtual Found find_op(std::string_view name, size_t argument_count) const = 0;   // A block's successors count.
  virtual std::optional<uint16_t> op_number(std::string_view constant) const = 0;  // Of OpAMD64ADDQ.
};

// Reads rule files against one op table. Their conditions may use host.go, backend/rules/*.go and the table's own
// declarations. `arch` is the infix in names like OpAMD64ADDQ.
class RuleReader {
 public:
  explicit RuleReader(const OpTable& ops, std::string_view arch = "");
  RuleReader(const OpTable& ops, const Dialect& dialect);  // Its helpers replace ours; a type error is `unsupported`.
  ~RuleReader();

  // Raises InputError for a syntax or type error. An unknown op, helper or construct sets Rule::unsupported instead.
  // Threads may share a reader.
  std::vector<Rule> read(const SourceFile& file) const;

 private:
  struct Scope;
  std::unique_ptr<Scope> scope_;
};

}  // namespace assay
