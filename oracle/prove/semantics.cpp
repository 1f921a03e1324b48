// Applies ops to symbolic values.
#include "oracle/prove/semantics.h"

#include <algorithm>

#include "backend/lang/queries.h"
#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/linear.h"

namespace assay::proving {

using Form = Datum::Form;

namespace {

bool is_float(Operand operand) { return operand == Operand::Float32 || operand == Operand::Float64; }

}  // namespace

bool Semantics::is_opaque(Op op) const {
  switch (scene_.theory.ops[op].structure) {
    case Structure::Argument: return op != Op::Arg;
    case Structure::Call:
    case Structure::ResultAddress:
    case Structure::Panic:
    case Structure::WriteBarrier:
    case Structure::Control: return true;
    default: return false;
  }
}

Term Semantics::answer(std::string_view query, unsigned width, std::span<const Term> operands) {
  if (query == "Config.arch" && scene_.machine.arch.empty()) return scene_.variable(width, "architecture");
  if (query.starts_with("Config.")) {
    if (const QueryFunction function = find_query(query))
      return logic_.constant(width, function({scene_.machine}, nullptr));
  }
  return types_.answer(query, width, operands);
}

Datum Semantics::apply(const Application& value, std::span<const Datum> arguments, Effects& effects) {
  const OpInfo& info = scene_.theory.ops[value.op];
  for (size_t i = 0; i < std::min(arguments.size(), info.parameters.size()); ++i) {
    if (info.parameters[i].operand != Operand::Bool) continue;
    effects.preconditions.push_back(
        {value.op, "needs a bool that is 0 or 1", data_.is_valid_bool(data_.bits(arguments[i], data_.bool_width()))});
  }
  require_invariants(value, arguments, effects);
  require_base(value, arguments, effects);
  if (scene_.conventions.wide_floats && (info.structure == Structure::None || value.op == Op::Copy)) {
    return apply_to_wide_floats(value, arguments, effects);
  }
  Datum result = info.structure == Structure::None ? apply_meaning(value, arguments, effects)
                                                   : apply_structure(value, arguments, effects);
  if (info.structure != Structure::None) result.type = value.type;
  if (value.op == Op::SB || value.op == Op::SP)
    result.base = logic_.constant(base_bits, static_cast<uint64_t>(value.op == Op::SB ? Base::Static : Base::Stack));
  return result;
}

// A global is encoded in the place of its base, so that must be SB itself, in an op that can take it.
void Semantics::require_base(const Application& value, std::span<const Datum> arguments, Effects& effects) {
  const OpTable& ops = scene_.theory.ops;
  const OpInfo& info = ops[value.op];
  const bool is_address = value.op == Op::Addr || value.op == Op::LocalAddr;
  if (scene_.conventions.go || info.aux != AuxKind::Symbol || (is_generic(value.op) && !is_address)) return;
  const auto pointer = std::ranges::find(info.parameters, Operand::Ptr, &Parameter::operand);
  const size_t base = pointer != info.parameters.end() ? pointer - info.parameters.begin() : 0;
  const auto is = [&](size_t argument, Base wanted) {
    const Term found = arguments[argument].base;
    return found != Term::None ? logic_.equal(found, static_cast<uint64_t>(wanted)) : logic_.boolean(false);
  };
  const Term is_local = symbols_.is_on_stack(value.aux);
  const Term is_global = logic_.both(logic_.nonzero(value.aux), logic_.negation(is_local));
  if (is_address || (info.registers.inputs[base] & mask_of(ops.find_register("SB"))) != 0) {
    effects.preconditions.push_back(
        {value.op, "needs SB as the base of a global", logic_.implies(is_global, is(base, Base::Static))});
  } else {
    effects.preconditions.push_back({value.op, "cannot have a global as its symbol", logic_.negation(is_global)});
  }
  if (!is_address && !scene_.conventions.locals_at_sp) return;
  const Term is_at_sp = logic_.either(is(base, Base::Stack), is(info.commutative ? 1 : base, Base::Stack));
  effects.preconditions.push_back({value.op, "needs SP as the base of a local", logic_.implies(is_local, is_at_sp)});
}

// What the verifier checks of particular ops, beyond their types.
void Semantics::require_invariants(const Application& value, std::span<const Datum> arguments, Effects& effects) {
  const auto require = [&](std::string_view what, Term holds) {
    effects.preconditions.push_back({value.op, what, holds});
  };
  switch (value.op) {
    case Op::Empty: return require("needs a type of size zero", logic_.equal(types_.size(value.type), 0));
    case Op::Zero:
    case Op::Move: {
      const uint64_t most = !scene_.conventions.go ? TypeTable::max_size : largest_go_object(scene_.word_bits);
      return require("needs a size that an object can have", logic_.at_most(value.aux_int, scene_.number(most)));
    }
    case Op::Const32F:
    case Op::Const64F:
      if (!scene_.conventions.go) return;
      return require("may not be a NaN in Go",
                     logic_.negation(logic_.is_nan(logic_.fit(value.aux_int, value.op == Op::Const32F ? 32 : 64))));
    case Op::ConstString:
    case Op::Addr:
      if (scene_.conventions.go && value.side == Side::Result) return;
      return require("needs a global",
                     logic_.both(logic_.nonzero(value.aux), logic_.negation(symbols_.is_on_stack(value.aux))));
    case Op::LocalAddr:
      require("needs SP as its base",
              logic_.equal(data_.bits(arguments[0], scene_.word_bits), symbols_.stack_pointer()));
      return require("needs a local", symbols_.is_on_stack(value.aux));
    default: return;
  }
}

void Semantics::require_alignment(Op op, Term address, Term alignment, Effects& effects) {
  if (scene_.machine.unaligned_access) return;
  const Term holds = logic_.either(logic_.equal(alignment, 0), logic_.is_aligned(address, alignment));
  effects.alignments.push_back({op, "needs an aligned address", holds});
}

void Semantics::require_valid_bools(Op op, const Datum& value, Effects& effects) {
  for (const Datum& part : value.parts) require_valid_bools(op, part, effects);
  if (value.form != Form::Bits || !types_.is_within(value.type, only(Sort::Bool))) return;
  effects.preconditions.push_back({op, "may load only 0 or 1 as a bool", data_.is_valid_bool(value.term)});
}

void Semantics::expose_nans(const Datum& value, Effects& effects) {
  for (const Datum& part : value.parts) expose_nans(part, effects);
  if (value.free_nan) effects.exposed_nans.push_back(logic_.is_nan(value.term));
}

Term Semantics::meaning_input(const Application& value, std::span<const Datum> arguments, const TermNode& input) {
  const OpInfo& info = scene_.theory.ops[value.op];
  switch (input.immediate) {
    case Meaning::aux_int_input: return logic_.fit(value.aux_int, input.width);
    case Meaning::aux_input: return info.aux == AuxKind::Type ? value.aux : symbols_.address(value.aux);
    case Meaning::type_input: return types_.handle(value.type);
    default: break;
  }
  const size_t index = input.immediate - Meaning::first_argument;
  const Datum& argument = arguments[index];
  if (input.width == 0) return argument.term;
  if (info.parameters[index].operand != Operand::Integer) return data_.bits(argument, input.width);
  const bool by_op = scene_.conventions.go && argument.form == Form::Bits;
  return logic_.fit(by_op ? argument.term : data_.bits(argument, data_.scalar_width(argument.type)), input.width);
}

// Many rules only compute an address in another way. Once the two are one term, so is all that is done at them, which
// spares the solver a comparison of memories or floats.
Term Semantics::matched_address(const Application& value, Term address) {
  const auto [entry, is_new] = addresses_.try_emplace(address, address);
  if (!is_new || !scene_.vocabulary.is_impossible) return entry->second;
  if (value.side == Side::Match) {
    matched_addresses_.push_back(address);
    return address;
  }
  for (const Term matched : matched_addresses_) {
    LinearSum difference(logic_, scene_.word_bits);
    if (difference.add(address).subtract(matched).coefficients().empty()) continue;
    std::vector<Term> conjuncts = scene_.assumptions;
    conjuncts.push_back(logic_.differ(address, matched));
    if (scene_.vocabulary.is_impossible(conjuncts)) return entry->second = matched;
  }
  return address;
}

std::vector<Term> Semantics::instantiate(const Application& value, std::span<const Datum> arguments,
                                         std::span<const Term> roots, std::optional<uint64_t> arbitrary_bits,
                                         Effects& effects) {
  const TermGraph& meaning = scene_.meanings.of(value.op).graph;
  return logic_.rebuild(meaning, roots, [&](Term, const TermNode& node, std::span<const Term> operands) {
    const auto access = [&](Term address, Term count, bool writes) {
      effects.accesses.push_back({address, count, writes});
    };
    const auto bytes = [&](unsigned width) { return logic_.constant(scene_.word_bits, width / 8); };
    switch (node.kind) {
      case TermKind::Input: return meaning_input(value, arguments, node);
      case TermKind::Query: return answer(meaning.query_name(node), node.width, operands);
      case TermKind::Arbitrary:
        return arbitrary_bits ? logic_.constant(node.width, *arbitrary_bits)
                              : scene_.variable(node.width, "arbitrary", value.name, node.immediate);
      case TermKind::Load: {
        const Term address = matched_address(value, operands[1]);
        access(address, bytes(node.width), false);
        return logic_.make(node.kind, node.width, {operands[0], address});
      }
      case TermKind::Store: {
        const Term address = matched_address(value, operands[1]);
        access(address, bytes(logic_.width(operands[2])), true);
        return logic_.make(node.kind, node.width, {operands[0], address, operands[2]});
      }
      case TermKind::ZeroBytes: access(operands[1], operands[2], true); break;
      case TermKind::MoveBytes:
        access(operands[1], operands[3], true);
        access(operands[2], operands[3], false);
        break;
      default: break;
    }
    return Term::None;
  });
}

Datum Semantics::apply_meaning(const Application& value, std::span<const Datum> arguments, Effects& effects) {
  const OpInfo& info = scene_.theory.ops[value.op];
  const Meaning& meaning = scene_.meanings.of(value.op);
  std::vector<Term> roots = meaning.results;
  roots.insert(roots.end(), {meaning.specified, meaning.precondition});
  const size_t first_access = effects.accesses.size();
  const std::vector<Term> terms = instantiate(value, arguments, roots, std::nullopt, effects);
  const Term specified = terms[terms.size() - 2];
  effects.preconditions.push_back({value.op, "has a precondition that may not hold", terms.back()});
  effects.specified.push_back(specified);
  // A machine op states what alignment it needs as a precondition.
  for (size_t i = first_access; i < effects.accesses.size() && is_generic(value.op); ++i) {
    const Effects::Access access = effects.accesses[i];
    const Term alignment = info.aux == AuxKind::Type ? types_.alignment(types_.cell_of(value.aux)) : access.count;
    require_alignment(value.op, access.address, alignment, effects);
  }

  // A bit is undefined if it changes with the op's arbitrary bits.
  std::vector<Term> undefined(meaning.results.size(), Term::None);
  const auto is_arbitrary = [&](Term term) { return meaning.graph[term].kind == TermKind::Arbitrary; };
  if (value.side == Side::Match && std::ranges::any_of(meaning.graph.reachable(meaning.results), is_arbitrary)) {
    Effects ignored;
    const std::vector<Term> low = instantiate(value, arguments, meaning.results, 0, ignored);
    const std::vector<Term> high = instantiate(value, arguments, meaning.results, ~uint64_t{0}, ignored);
    for (size_t i = 0; i < low.size(); ++i) {
      if (logic_.width(low[i]) != 0) undefined[i] = logic_.binary(TermKind::Xor, low[i], high[i]);
    }
  }

  const bool takes_free_nan = std::ranges::any_of(arguments, &Datum::free_nan);
  const bool compares = info.is_block || (!info.results.empty() && info.results[0] == Operand::Bool);
  for (const Datum& argument : arguments) {
    if (!meaning.makes_nan && !compares) expose_nans(argument, effects);
  }

  Datum tuple{Form::Parts, value.type};
  for (size_t i = 0; i < meaning.results.size(); ++i) {
    const Cell type = meaning.results.size() == 1 ? value.type : types_.part(value.type, scene_.number(i))->type;
    Datum& result = tuple.parts.emplace_back(Datum{Form::Memory, type, terms[i]});
    const unsigned width = logic_.width(terms[i]);
    if (width == 0) continue;
    if (value.side == Side::Result) {
      result.term = logic_.select(specified, result.term, scene_.variable(width, "unspecified", value.name, i));
    }
    result.form = Form::Bits;
    result.term = logic_.fit(result.term, std::max(width, width == 1 && !info.is_block ? data_.bool_width() : 8U));
    result.undefined = undefined[i];
    result.free_nan = !info.is_block && is_float(info.results[i]) && (meaning.makes_nan || takes_free_nan);
    // The flags fill only the low bits of their term.
    const TermNode& packed = meaning.graph[meaning.results[i]];
    if (!info.is_block && info.results[i] == Operand::Flags && packed.kind == TermKind::ZeroExtend) {
      const Term unused = scene_.number(~low_bits(meaning.graph.width(packed.operands()[0])));
      result.undefined = undefined[i] == Term::None ? unused : logic_.either(undefined[i], unused);
    }
  }
  if (tuple.parts.empty()) return {Form::Nothing, value.type};
  return tuple.parts.size() == 1 ? tuple.parts[0] : tuple;
}

// All new phis are in the root's block, so they take the same edge as it does.
Datum Semantics::apply_phi(const Application& value, std::span<const Datum> arguments) {
  const Term block = value.side == Side::Match ? value.name : scene_.variable(1, "node", 0);
  Datum result = value.more_arguments || arguments.empty() ? data_.variable(value.type, value.name) : arguments.back();
  for (size_t i = arguments.size() - !value.more_arguments; !arguments.empty() && i-- > 0;) {
    result = data_.choose(scene_.variable(1, "edge", block, i), arguments[i], result);
  }
  return result;
}

Datum Semantics::apply_structure(const Application& value, std::span<const Datum> arguments, Effects& effects) {
  const auto address = [&] { return data_.bits(arguments[0], scene_.word_bits); };
  const auto access = [&](Cell type, bool writes) {
    effects.accesses.push_back({address(), scene_.word(types_.size(type)), writes});
    if (!scene_.machine.unaligned_access) require_alignment(value.op, address(), types_.alignment(type), effects);
  };
  switch (scene_.theory.ops[value.op].structure) {
    case Structure::Copy: return arguments[0];
    case Structure::Phi: return apply_phi(value, arguments);
    case Structure::Part: return data_.part(arguments[0], typing_.part_index(value));
    case Structure::Zero: return data_.zero(value.type);
    case Structure::Choose: return data_.choose(data_.bits(arguments[2], 1), arguments[0], arguments[1]);
    case Structure::Make:
      if (value.more_arguments) break;
      return {.form = Form::Parts, .parts = {arguments.begin(), arguments.end()}};
    case Structure::Load: {
      access(value.type, false);
      Datum loaded = data_.load(arguments[1].term, address(), value.type);
      require_valid_bools(value.op, loaded, effects);
      return loaded;
    }
    case Structure::Store: {
      const Cell stored = types_.cell_of(value.aux);
      access(stored, true);
      expose_nans(arguments[1], effects);
      return {.form = Form::Memory, .term = data_.store(arguments[2].term, address(), stored, arguments[1])};
    }
    case Structure::String: {
      const std::vector<TypeModel::Part> parts = *types_.known_parts(value.type);
      return {.form = Form::Parts,
              .parts = {{Form::Bits, parts[0].type, symbols_.address(value.aux)},
                        {Form::Bits, parts[1].type, scene_.word(symbols_.size(value.aux))}}};
    }
    case Structure::EntryMemory: return {.form = Form::Memory, .term = scene_.variable(0, "entry memory")};
    case Structure::StackPointer: return {.form = Form::Bits, .term = symbols_.stack_pointer()};
    case Structure::NilCheck:
      effects.nil_checks.push_back(logic_.nonzero(address()));
      return types_.is_within(value.type, only(Sort::Void)) ? Datum{} : arguments[0];
    case Structure::Argument: {
      // A parameter is laid out as in memory, and the auxint is an offset into it. Go loads it as it does a spill.
      if (value.op != Op::Arg) break;
      if (scene_.conventions.is_go_machine() && types_.is(value.type, sorts::scalars)) data_.scalar_width(value.type);
      const Datum loaded =
          data_.load(scene_.variable(0, "parameter", value.aux), scene_.word(value.aux_int), value.type);
      return scene_.conventions.is_go_machine() ? data_.spill(loaded) : loaded;
    }
    default: break;
  }
  return data_.variable(value.type, value.name);
}

}  // namespace assay::proving
