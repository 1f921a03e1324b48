// The symbolic executor: checks the types of Go text as it runs it over terms. Calls are inlined, loops unrolled, and
// the two sides of a branch merged with Select.
#pragma once

#include "backend/lang/constant.h"
#include "backend/lang/package.h"
#include "backend/lang/term.h"

namespace assay::lang {

// The value of an expression. It never changes, and lives until the executor is started again.
struct Datum {
  const GoType* type = nullptr;
  Term term = Term::None;  // Of a pointer, whether it is not nil.
  // An untyped expression such as 1<<n - 1 takes its type from where it is used. Until then it is this operator, and
  // its operands are the elements.
  TokenKind pending = TokenKind::End;
  // An untyped constant; a pointer's cell; a builtin's number; the locals that a function literal can see.
  Constant constant;
  std::span<const Datum> elements;
  const void* referent = nullptr;  // A TypeName's GoType; a Function's Declaration or, for a literal, its Node.

  bool is(Sort sort) const { return type->sort == sort; }
  const GoType* as_type() const { return static_cast<const GoType*>(referent); }  // Of a TypeName.
  bool is_constant() const { return type->is_untyped() && pending == TokenKind::End; }
};

inline Datum boolean(Term term) { return {basic_type(Sort::Bool), term}; }
inline Datum untyped(int64_t value) { return {.type = basic_type(Sort::UntypedInteger), .constant = {value}}; }
inline Datum type_name(const GoType* type) { return {.type = basic_type(Sort::TypeName), .referent = type}; }

// What a rule or a meaning adds to the language.
class Setting {
 public:
  virtual ~Setting() = default;
  virtual std::optional<Datum> variable(std::string_view name) = 0;  // Hides declarations; unseen inside functions.
  virtual std::optional<Datum> predeclared(std::string_view name) = 0;
  // A field of a handle, if it is known without a query. `index` is Term::None unless the field is an array.
  virtual std::optional<Datum> field(const Datum& /*handle*/, std::string_view /*name*/, Term /*index*/) { return {}; }
};

// Every method raises a Failure for text that is wrong or outside the subset.
class Executor {
 public:
  static constexpr unsigned max_depth = 1000;      // Of expressions, statements and calls together.
  static constexpr unsigned max_iterations = 256;  // Of one loop.
  static constexpr unsigned max_steps = 100000;

  Executor(Package& package, Setting& setting) : package_(package), setting_(setting) {}

  void start(TermGraph& graph);

  Datum evaluate(const Node& expression);
  Datum evaluate_as(const Node& expression, const GoType* type);
  Term evaluate_condition(const Node& expression) { return evaluate_as(expression, basic_type(Sort::Bool)).term; }
  // A list of expressions, or one call with several results.
  std::span<const Datum> evaluate_list(const Node* expressions);
  // Runs a function's body, whose parameters have been declared.
  std::span<const Datum> run(const Node& body, std::span<const GoType* const> result_types);
  void declare(std::string_view name, const Datum& value);

  const GoType* named_type(std::string_view name, const char* at);
  const GoType* pointer_to(const GoType* element);
  Datum assignable(const Datum& value, const GoType* type, const char* at);
  Datum as_operand(const Datum& value, const GoType* type, const char* at);
  const GoType* operand_type(Operand operand, unsigned word_size, const char* at);
  Term equal(const Datum& x, const Datum& y, const char* at);
  Datum member(const Datum& owner, std::string_view name, const char* at);

  // A bool, a number, or a struct of them, as one term: the first field is lowest.
  Term pack(const Datum& value, const char* at);
  Datum unpack(const GoType* type, Term bits, const char* at);

  void assume(Term condition) { guards_.push_back({condition, true}); }  // For what is evaluated from now on.
  Term crashes() const { return crashes_; }                              // Term::None if nothing can.
  const char* outermost_call() const { return outermost_call_; }

 private:
  friend class Builtins;

  struct Local {
    std::string_view name;
    Datum value;
    bool assignable = true;
    bool is_constant = false;
  };
  struct Guard {
    Term condition;
    bool holds;
  };
  // A return, break or continue whose target has not been reached yet. Of two that both apply, the earlier counts.
  struct Exit {
    NodeKind kind;
    Term condition;                 // Given that the function was called.
    std::span<const Datum> values;  // The results, or else the function's locals.
  };
  struct Frame {
    size_t locals = 0, guards = 0, exits = 0;  // Where the function's own start.
    bool is_call = false;
    bool is_own = false;      // The code is Assay's.
    std::string_view import;  // The imported package that the code is in.
    const Declaration* function = nullptr;
    const Frame* caller = nullptr;
    const Node* result_names = nullptr;
    size_t first_result = 0;  // Among the locals, if results are named.
    std::span<const GoType* const> result_types;
  };
  struct Cell {
    Datum value;
    Term made_when;
  };
  // Counts one step and one level of recursion.
  struct Step {
    Step(Executor& executor, const char* at);
    ~Step() { --depth; }
    unsigned& depth;
  };

  template <class T>
  std::span<T> allocate(size_t size) {
    T* items = std::pmr::polymorphic_allocator<T>(&arena_).allocate(size);
    std::uninitialized_value_construct_n(items, size);
    return {items, size};
  }
  std::span<Datum> copy(std::span<const Datum> values);

  // expressions.cpp
  Datum apply_operator(const Node& node);
  bool is_constant_expression(const Node& node);
  Datum literal(const Node& node);
  Datum selector(const Node& node);
  Datum host_field(const Datum& handle, std::string_view name, Term index, const char* at);
  std::optional<Datum> host_array(const Node& node, const Node* index);
  Datum index(const Node& node);
  Term checked_index(const Node& index, size_t length);
  Datum composite(const Node& node, const GoType* type);
  Datum query(std::string_view name, std::span<const Datum> operands, const GoType* type, const char* at);

  // names.cpp
  Local* find_local(std::string_view name);
  Declaration* find_declaration(std::string_view name);
  std::optional<Datum> lookup(std::string_view name, const char* at);
  Datum declared(Declaration& declaration);
  Declaration* qualified(const Node& selector);

  // typing.cpp
  const GoType* type_of(const Node& node);
  const GoType* type_literal(const Node& node);
  const GoType* define_type(const Node& definition, Declaration* declaration);
  size_t constant_size(const Node& expression);
  bool satisfies(const GoType* type, const Node& constraint);
  Datum zero(const GoType* type, const char* at);
  Datum give_type(const Datum& value, const GoType* type, const char* at);
  Datum with_default_type(const Datum& value, const char* at);
  void unify(Datum& x, Datum& y, const char* at);
  Datum convert(const Datum& value, const GoType* type, const char* at);
  Datum merge(Term condition, const Datum& x, const Datum& y, const char* at);

  // operators.cpp
  Datum unary(TokenKind operation, const Datum& x, const char* at);
  Datum logical(const Node& node);
  Datum binary(TokenKind operation, Datum x, Datum y, const char* at);
  Datum postpone(TokenKind operation, const GoType* type, std::initializer_list<Datum> operands);
  Datum shift(TokenKind operation, const Datum& x, const Datum& count, const char* at);
  Term comparison(TokenKind operation, Datum x, Datum y, const char* at);
  Term equals(Term x, uint64_t value) {
    return graph_->binary(TermKind::Equal, x, graph_->constant(graph_->width(x), value));
  }
  Term negation(Term x) { return graph_->unary(TermKind::Not, x); }
  Term both(Term x, Term y) { return graph_->binary(TermKind::And, x, y); }
  Term either(Term x, Term y) { return graph_->binary(TermKind::Or, x, y); }

  // calls.cpp
  Datum call(const Node& node);
  Datum invoke(const Datum& function, std::span<const Datum> arguments, const char* at, const Node* site = nullptr);
  void bind_type_parameters(const Node& function, std::span<const Datum> given, std::span<const Datum> arguments,
                            const char* at);
  bool recurs_without_bound(std::span<const Datum> arguments) const;
  void bind_parameters(const Node& function, std::span<const Datum> arguments, bool spread, const char* at);
  Frame enter();
  void leave(const Frame& caller);

  // builtins.cpp
  static std::optional<Datum> find_builtin(std::string_view name);
  Datum call_builtin(const Datum& builtin, const Node& call);

  // assignments.cpp
  std::span<const Datum> specified_values(const Node& specification);
  void assignment(const Node& node);
  void store(const Node& target, const Datum& value);
  void store_through(const Datum& pointer, const Datum& value, const char* at);
  Datum new_cell(const Datum& value, bool is_nil = false);
  const Datum& dereference(const Datum& pointer, const char* at);

  // statements.cpp
  void execute(const Node& statement);
  void execute_list(const Node* statements);
  template <class Body>
  void scoped(const Body& body);
  template <class Then, class Else>
  void branch(Term condition, const char* at, const Then& then, const Else& otherwise);
  void switch_statement(const Node& node);
  void cases(const Node* clause, const Node* fallback, const Datum& tag);
  void loop(const Node& node);
  void return_statement(const Node& node);
  void exit(NodeKind kind, std::span<const Datum> values, Term when = Term::None);
  void join(NodeKind kind, size_t first_exit, const char* at);
  std::span<const Datum> snapshot();
  Term guards_from(size_t first);
  Term reached();
  void crash_if(Term condition);

  Package& package_;
  Setting& setting_;
  TermGraph* graph_ = nullptr;
  ConstantPool constants_;
  std::array<std::byte, 8192> first_block_;
  std::pmr::monotonic_buffer_resource arena_{first_block_.data(), first_block_.size()};
  std::string query_name_;

  Frame frame_;
  std::vector<Local> locals_;
  size_t scope_ = 0;           // Where the innermost block's locals start.
  std::vector<Guard> guards_;  // The branches that lead here.
  std::vector<Exit> exits_;
  std::vector<Cell> cells_;
  bool dead_ = false;  // No path leads here.
  Term crashes_ = Term::None;
  const char* outermost_call_ = nullptr;
  unsigned depth_ = 0, steps_ = 0, arbitraries_ = 0;
};

}  // namespace assay::lang
