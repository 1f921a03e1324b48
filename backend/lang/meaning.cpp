// Lowers the text of an op's meaning, with its parameters bound to inputs.
#include "backend/lang/meaning.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "backend/lang/executor.h"

namespace assay {
namespace {

using namespace lang;

bool may_make_nan(TermKind kind) { return kind >= TermKind::FloatAdd && kind <= TermKind::FloatToFloat; }

class MeaningLowering final : Setting {
 public:
  MeaningLowering(Package& package, const OpTable& ops, const Machine& machine, const OpInfo& op, Meaning& meaning)
      : ops_(ops), machine_(machine), op_(op), meaning_(meaning), graph_(meaning.graph), executor_(package, *this) {}

  void lower() {
    executor_.start(graph_);
    declare_inputs();
    meaning_.precondition = condition(op_.meaning.precondition);
    meaning_.specified = condition(op_.meaning.specified);
    const std::vector<Operand> results = op_.is_block ? std::vector{Operand::Bool} : op_.results;
    const std::span<const Datum> values = body(results);
    for (size_t i = 0; i < results.size(); ++i) {
      Term term = executor_.pack(values[i], at_);
      if (results[i] == Operand::Flags) term = graph_.resize(term, 64, false);
      meaning_.results.push_back(term);
      if (!values[i].is(Sort::Float)) continue;
      for (const Term used : graph_.reachable(std::span(&term, 1)))
        meaning_.makes_nan |= may_make_nan(graph_[used].kind);
    }
  }

 private:
  const GoType* word(bool is_signed) const { return integer_type(8 * machine_.word_size, is_signed); }
  const GoType* handle(std::string_view host) { return executor_.pointer_to(executor_.named_type(host, at_)); }

  std::optional<Datum> variable(std::string_view name) override {
    if (name != "v") return std::nullopt;
    return Datum{handle("Value"), graph_.constant(64, 0)};
  }

  std::optional<Datum> predeclared(std::string_view name) override {
    if (name == "word" || name == "uword" || name == "ptr") return type_name(word(name == "word"));
    if (name == "wordBits") return untyped(8 * machine_.word_size);
    std::optional<Datum> number;
    for (const Op op : name.starts_with("Op") ? ops_.find(name.substr(2)) : std::span<const Op>()) {
      if (!ops_[op].is_block) number = untyped(static_cast<int64_t>(op));
    }
    return number;
  }

  std::optional<Datum> field(const Datum& owner, std::string_view name, Term /*index*/) override {
    if (owner.type->element->name != "Value") return std::nullopt;
    if (name != "Type") fail(at_, "a meaning may read only the Type of v");
    return Datum{handle("Type"), graph_.input(64, Meaning::type_input)};
  }

  void declare(const Parameter& parameter, unsigned input) {
    const GoType* type = executor_.operand_type(parameter.operand, machine_.word_size, at_);
    Datum value{type};
    if (type->sort != Sort::Opaque)
      value.term = graph_.input(operand_bits(parameter.operand, machine_.word_size), input);
    executor_.declare(parameter.name, type->sort == Sort::Struct ? executor_.unpack(type, value.term, at_) : value);
  }

  void declare_inputs() {
    if (op_.aux_int) declare(*op_.aux_int, Meaning::aux_int_input);
    if (op_.aux != AuxKind::None) {
      const GoType* type = op_.aux == AuxKind::Type ? handle("Type") : word(false);
      executor_.declare(op_.aux_name, {type, graph_.input(type->bits, Meaning::aux_input)});
    }
    for (unsigned i = 0; i < op_.parameters.size(); ++i) declare(op_.parameters[i], Meaning::first_argument + i);
  }

  Term condition(const SourceText& source) {
    if (source.text.empty()) return graph_.boolean(true);
    const Node* expression = parse_expressions(source.text, arena_);
    if (expression->next != nullptr) fail(expression->next->at, "expected one condition");
    return executor_.evaluate_condition(*expression);
  }

  std::span<const Datum> body(std::span<const Operand> results) {
    for (const Operand result : results) types_.push_back(executor_.operand_type(result, machine_.word_size, at_));
    const std::string_view text = op_.meaning.body.text;
    const size_t first = text.find_first_not_of(" \t\n");
    if (first == std::string_view::npos) {
      if (!results.empty()) fail(at_, "the op has no meaning");
      return {};
    }
    if (text[first] == '{') return executor_.run(*parse_block(text, arena_), types_);
    Node statement{.kind = NodeKind::Return, .at = at_, .a = parse_expressions(text, arena_)};
    return executor_.run({.kind = NodeKind::Block, .at = at_, .a = &statement}, types_);
  }

  const OpTable& ops_;
  const Machine& machine_;
  const OpInfo& op_;
  Meaning& meaning_;
  TermGraph& graph_;
  const char* at_ = op_.meaning.body.text.data();
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<const GoType*> types_;
  Executor executor_;
};

}  // namespace

struct Meanings::Cache {
  Cache(const OpTable& table, const Machine& target) : ops(table), machine(target), ready(table.size()) {}

  SourcePosition locate(const OpInfo& op, const char* at) const {
    for (const SourceText* part : {&op.meaning.body, &op.meaning.precondition, &op.meaning.specified}) {
      if (!part->text.empty() && contains(part->text, at))
        return advance(part->position, part->text, at - part->text.data());
    }
    return package->locate(at).value_or(op.position);
  }

  const Meaning& lower(const OpInfo& op) {
    if (!package) {
      package.emplace();
      package->add_built_in(ops);
    }
    Meaning meaning;
    try {
      MeaningLowering(*package, ops, machine, op, meaning).lower();
    } catch (const Failure& failure) {
      throw InputError(locate(op, failure.at), fmt::format("in the meaning of {}: {}{}", op.name,
                                                           failure.unsupported ? "cannot use " : "", failure.cause));
    }
    return lowered.emplace_back(std::move(meaning));
  }

  const OpTable& ops;
  const Machine machine;
  std::vector<std::atomic<const Meaning*>> ready;
  std::mutex mutex;  // Guards the rest.
  std::optional<Package> package;
  std::deque<Meaning> lowered;
};

Meanings::Meanings(const OpTable& ops, const Machine& machine) : cache_(std::make_unique<Cache>(ops, machine)) {}
Meanings::~Meanings() = default;

const Meaning& Meanings::of(Op op) const {
  std::atomic<const Meaning*>& slot = cache_->ready[static_cast<size_t>(op)];
  if (const Meaning* meaning = slot.load(std::memory_order_acquire)) return *meaning;
  const std::lock_guard lock(cache_->mutex);
  if (slot.load() == nullptr) slot.store(&cache_->lower(cache_->ops[op]), std::memory_order_release);
  return *slot.load();
}

}  // namespace assay
