// Plants the leaves of a pattern and then its root, and keeps track of which values are known.
#include <algorithm>

#include "backend/rewrite/constant_folder.h"
#include "fuzz/gen/planter.h"

namespace assay {
namespace {

constexpr size_t max_parameters = 20;

const ConstantFolder& folder(size_t wide) {
  static const std::array<ConstantFolder, 2> folders = {ConstantFolder({.word_size = 4}),
                                                        ConstantFolder({.word_size = 8})};
  return folders[wide];
}

}  // namespace

void BodyBuilder::plant_statement() {
  const RuleDirection::Choice choice = draft_.direction->choose(random_, draft_.seed, draft_.index);
  if (choice.pattern == nullptr) return scalar_statement();
  Planter(*this, *choice.pattern, !choice.pattern->has_witness()).plant_statement(choice.is_favoured);
}

Planter::Planter(BodyBuilder& builder, const RulePattern& pattern, bool may_miss)
    : builder_(builder),
      random_(builder.random_),
      pattern_(pattern),
      nodes_(pattern.nodes()),
      pins_all_(pattern.has_witness() || random_.one_in(4)),
      planted_(nodes_.size()) {
  pattern.draw(random_, instance_, may_miss);
}

void Planter::plant_statement(bool is_favoured) {
  plant_leaves();
  plant_root(is_favoured);
}

const Function& Planter::plant_function() {
  Draft& draft = builder_.draft_;
  std::vector<Type> parameters, results;
  for (size_t i = 0; i < nodes_.size() && parameters.size() < max_parameters; ++i) {
    if (is_number_leaf(i) && !nodes_[i].is_index) parameters.push_back(planted_[i].parameter = carrier_of(i));
  }
  if (!gives_memory(nodes_[0].op) && is_number(type_of(0))) results.push_back(type_of(0));
  const Type signature = draft.module->types.func_of(parameters, results);
  Function& f = builder_.start(draft.module->add_symbol(SymbolKind::Function, draft.name, signature), 1, nullptr);

  Run witnessed{.function = f.symbol};
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (planted_[i].parameter == nullptr) continue;
    Value* argument = builder_.argument(witnessed.arguments.size());
    const int64_t size = argument->type->size.wide;
    const int64_t bits =
        argument->type->is_bool() ? nodes_[i].bits.value_or(0) & 1 : sign_extend(nodes_[i].bits.value_or(0), size);
    witnessed.arguments.push_back(Literal::scalar(bits & low_mask(8 * size)));
    if (pattern_.has_witness()) known_.emplace_back(argument, std::array{bits, bits});
    planted_[i].value = builder_.convert(argument, type_of(i));
  }
  plant_leaves();
  plant_root(false);
  builder_.return_results({0, 0});
  f.scratch.reset();

  draft.inputs.study(&f);
  if (pattern_.has_witness()) draft.module->runs.push_back(std::move(witnessed));
  return f;
}

Type Planter::type_of(size_t node) const {
  const Type type = instance_.type(nodes_[node]);
  if (type->is_flags()) return types::int64;  // It stands for what has no one type.
  // The builder may still be on an earlier function, whose module is gone.
  return type->is(TypeKind::Slice) ? builder_.draft_.module->types.slice_of(type->element) : type;
}

bool Planter::is_number_leaf(size_t node) const { return nodes_[node].op == Op::Invalid && is_number(type_of(node)); }

// They come first, since making one may store or branch, which would spoil the match.
void Planter::plant_leaves() {
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (planted_[i].value == nullptr && is_number_leaf(i)) planted_[i].value = number_leaf(i);
  }
  plant_addresses();
}

// A narrow integer that is cut from a wider one has junk above it in its register.
Type Planter::carrier_of(size_t node) {
  const Type type = type_of(node);
  const unsigned word_size = pattern_.machine().word_size;
  if (!type->is_integer() || type->size(word_size) >= word_size) return type;
  const std::optional<uint64_t> bits = nodes_[node].bits;
  const bool has_junk = bits ? (*bits >> 8 * type->size.wide) != 0 || random_.one_in(2) : random_.one_in(3);
  return has_junk ? types::integer(word_size, type->is_signed()) : type;
}

Value* Planter::number_leaf(size_t node) {
  const Type type = type_of(node);
  const bool is_pinned = pins_all_ || nodes_[node].is_index;
  if (!is_pinned && type->is_bool() && !random_.one_in(4)) return builder_.condition();
  if (!is_pinned && random_.one_in(12)) return builder_.random_constant(type);
  if (!is_pinned && !random_.one_in(3)) return builder_.variable(type);
  const Type carrier = carrier_of(node);
  int64_t bits = draw_leaf(type);
  if (nodes_[node].is_index && !random_.one_in(3)) {
    bits = 8 * random_.below(3);
  } else if (nodes_[node].bits) {
    bits = static_cast<int64_t>(*nodes_[node].bits);
  } else if (carrier != type) {
    bits ^= static_cast<int64_t>(random_.next() << 8 * type->size.wide);
  }
  // A second use keeps the load from being merged into the pattern.
  return builder_.convert(builder_.offer(pin(carrier, bits)), type);
}

// At a boundary, or beside one of the pattern's constants or the leaf before.
int64_t Planter::draw_leaf(Type type) {
  const unsigned bits = 8 * type->size(pattern_.machine().word_size);
  const size_t other = random_.below(nodes_.size());
  const int64_t nudge = random_.among({0, 0, 1, -1});
  if (type->is_bool()) return random_.below(2);
  if (last_leaf_ && random_.one_in(4)) return wrapping_add(*last_leaf_, nudge);
  if (type->is_float()) return last_leaf_.emplace(boundary_float(random_, bits));
  if (!is_planted_constant(nodes_[other].op))
    return last_leaf_.emplace(random_.one_in(4) ? static_cast<int64_t>(random_.next())
                                                : boundary_integer(random_, bits));
  const int64_t constant = instance_.aux_int(other);
  const int64_t edge = random_.among({constant, constant, ~constant, constant ^ max_integer(bits)});
  return last_leaf_.emplace(wrapping_add(edge, nudge));
}

Value* Planter::pin(Type type, int64_t bits) {
  Symbol* global = builder_.draft_.add_symbol(SymbolKind::Global, 'p', type);
  bits = type->is_bool() ? bits & 1 : sign_extend(bits, type->size.wide);
  global->initial = Literal::scalar(bits & low_mask(8 * type->size.wide));
  Value* v = builder_.load(builder_.address(global));
  known_.emplace_back(v, std::array{sign_extend(bits, type->size.narrow), bits});
  return v;
}

// Nothing too if it breaks a precondition, or may differ between targets of one word size. For a pair, its first.
Planter::Known Planter::known(const Value* v) {
  if (is_planted_constant(v->op)) return std::array{v->aux_int, v->aux_int};
  if (v->op == Op::Copy) return known(v->arg(0));
  const auto found = std::ranges::find(known_, v, &std::pair<const Value*, Known>::first);
  if (found != known_.end()) return found->second;
  if (op_catalog().find(v->op) == nullptr || v->arg_count() > ConstantFolder::max_arguments) return std::nullopt;
  std::array<std::array<int64_t, ConstantFolder::max_arguments>, 2> arguments{};
  Known result = std::array<int64_t, 2>{};
  for (size_t i = 0; i < v->arg_count() && result; ++i) {
    const Known argument = known(v->arg(i));
    for (size_t wide = 0; wide < 2 && argument; ++wide) arguments[wide][i] = (*argument)[wide];
    if (!argument) result.reset();
  }
  for (size_t wide = 0; wide < 2 && result; ++wide) {
    Environment environment({});
    ConstantFolder::Results results;
    const bool is_defined = folder(wide).fold(v, arguments[wide], results, environment);
    (*result)[wide] = results[0].aux_int;
    if (!is_defined) result.reset();
  }
  return known_.emplace_back(v, result).second;
}

void Planter::plant_root(bool is_favoured) {
  const Op op = nodes_[0].op;
  Value* root = nullptr;
  if (gives_memory(op)) {
    plant_memory(0);
  } else if (op == Op::If) {
    Value* test = value(nodes_[0].args[0], types::bool_);
    const int64_t taken = random_.between(1, 100);
    JoinLabel join = builder_.label();
    root = builder_.add_phi(join, types::int32);
    const std::array sides = {builder_.label(), builder_.label()};
    builder_.branch(test, sides[0], sides[1], random_.among({Likelihood::Likely, Likelihood::Unlikely}));
    // A store on one side keeps the branch from becoming a choice of values.
    for (const JoinLabel& side : sides) {
      builder_.enter(side);
      root->add_arg(builder_.constant(types::int32, &side == sides.data() ? taken : 0));
      if (&side == sides.data() && !random_.one_in(4)) builder_.sink(root->arg(0));
      builder_.jump(join);
    }
    builder_.enter(join);
  } else if (is_derived_pointer(0) || op == Op::Addr || op == Op::LocalAddr) {
    root = builder_.add(Op::Load, types::uint8, {address(0, 1, 1).value, builder_.memory()});
  } else {
    root = plant(0);
  }

  // Many rules ask whether a value has another use.
  for (size_t i = 1; i < nodes_.size() && random_.one_in(nodes_.size() > 4 ? 4 : 3); ++i) {
    Value* inner = planted_[i].value;
    if (inner != nullptr && inner->arg_count() != 0 && nodes_[i].op != Op::Invalid && is_number(inner->type))
      builder_.offer(inner);
  }
  if (root == nullptr) return;
  if (root->type->is_tuple()) return builder_.offer_results(root);
  if (root->type->is_pointer() && op != Op::Load && op != Op::CondSelect && op != Op::Phi && op != Op::IData)
    root = builder_.add(Op::IsNonNil, types::bool_, {root});
  builder_.offer(root);
  if (!is_favoured || random_.one_in(2)) return;
  // Across a call the result is spilled, and reloaded by its type.
  if (random_.one_in(4)) builder_.call_statement(0);
  builder_.observe(root);
}

}  // namespace assay
