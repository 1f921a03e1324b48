// Builds location lists. A forward data flow finds, at each point, the places that hold each variable on every path:
// a named value starts its variable afresh, a move or spill adds a place, and a write to a place takes it away.
#include "backend/debug/function_debug.h"

#include <map>
#include <utility>

#include "backend/object/frame.h"
#include "backend/target/target.h"

namespace assay {
namespace {

// A variable is in a place: a register, or first_slot plus a stack symbol's index.
struct Holding {
  uint32_t variable;
  uint32_t place;

  auto operator<=>(const Holding&) const = default;
};

constexpr uint32_t first_slot = 64;
constexpr uint32_t nowhere = ~uint32_t{0};
// Beyond this many, the earliest variables are forgotten, which keeps the time linear.
constexpr size_t max_holdings = 256;

using Holdings = std::vector<Holding>;  // Sorted.

class Locator {
 public:
  Locator(const Function& f, const MachineCode& code, const Frame& frame, std::vector<VariableDebug>& out)
      : f_(f), code_(code), frame_(frame), out_(out), at_end_(f.block_limit()), names_(f.value_limit()) {
    for (const Naming& naming : f.namings) names_[naming.value->id].push_back(naming.variable);
    find_wholes();
  }

  void locate() {
    const std::span<bool> is_settled = f_.block_table<bool>();
    for (bool changed = true; changed;) {
      changed = false;
      for (size_t i = f_.postorder().size(); i-- != 0;) {
        const Block* block = f_.postorder()[i];
        if (std::exchange(is_settled[block->id], true)) continue;
        Holdings& holdings = at_start(block);
        for (const Value* v : block->values) step(v, holdings);
        // Taking only what the last round had too makes the flow end, though forgetting is not monotone.
        std::optional<Holdings>& known = at_end_[block->id];
        if (known) keep_common(holdings, *known);
        if (known == holdings) continue;
        known = holdings;
        changed = true;
        for (const Edge& edge : block->successors) is_settled[edge.block->id] = false;
      }
    }
    for (const Block* block : f_.blocks) record(block);
    show({}, code_.instruction_bytes);
  }

 private:
  struct Part {
    uint32_t whole;  // In out_.
    int64_t offset;
  };

  void find_wholes() {
    std::map<int32_t, uint32_t> wholes;
    for (int32_t part = 0; part < std::ssize(f_.variables); ++part) {
      int32_t root = part;
      int64_t offset = 0;
      for (; f_.variables[root].whole >= 0; root = f_.variables[root].whole) offset += f_.variables[root].offset;
      const auto [entry, is_new] = wholes.emplace(root, out_.size());
      if (is_new) out_.push_back({f_.variables[root].name, f_.variables[root].type});
      parts_.push_back({entry->second, offset});
    }
  }

  void keep_common(Holdings& holdings, const Holdings& other) {
    spare_.clear();
    std::ranges::set_intersection(holdings, other, std::back_inserter(spare_));
    holdings.swap(spare_);
  }

  Holdings& at_start(const Block* block) {
    current_.clear();
    bool is_first = true;
    for (const Edge& edge : block->predecessors) {
      const std::optional<Holdings>& arriving = at_end_[edge.block->id];
      if (!arriving) continue;
      if (std::exchange(is_first, false)) {
        current_ = *arriving;
      } else {
        keep_common(current_, *arriving);
      }
    }
    return current_;
  }

  uint32_t place_of(const Value* v) const {
    const Location& location = f_.locations[v->id];
    if (location.slot != nullptr) return first_slot + location.slot->index;
    return location.reg == no_register || v->type->is_tuple() ? nowhere : location.reg;
  }

  // By how many bytes a slot is larger than the variable. Lowering may leave a name on a value of another width.
  int64_t spare_bytes(uint32_t variable, uint32_t slot) const {
    const unsigned word = f_.word_size();
    return f_.stack_symbol(slot - first_slot)->type->size(word) - f_.variables[variable].type->size(word);
  }

  void clobber(const Value* v, Holdings& holdings) const {
    const OpInfo& info = f_.info(v);
    RegisterMask lost = info.is_call() ? ~f_.target()->abi.callee_saved : info.registers.clobbers;
    for (const Register r : {f_.locations[v->id].reg, f_.locations[v->id].second}) {
      if (r != no_register && !info.pseudo) lost |= mask_of(r);
    }
    if (lost == 0) return;
    std::erase_if(holdings, [&](const Holding& holding) {
      return holding.place < first_slot && (lost >> holding.place & 1) != 0;
    });
  }

  void step(const Value* v, Holdings& holdings) {
    if (!holdings.empty()) clobber(v, holdings);
    const uint32_t place = place_of(v);
    if (place == nowhere) return;
    arriving_.clear();
    if (f_.info(v).structure == Structure::Copy || v->op == Op::Convert) {
      // Its own names are not trusted: the variable may have moved on since the value was made.
      const uint32_t from = place_of(v->arg(0));
      for (const Holding& holding : holdings) {
        if (holding.place == from) arriving_.push_back(holding.variable);
      }
      std::erase_if(holdings, [&](const Holding& holding) { return holding.place == place; });
    } else {
      if (names_[v->id].empty()) return;
      arriving_ = names_[v->id];
      for (const uint32_t variable : arriving_) {
        const auto places = std::ranges::equal_range(holdings, variable, {}, &Holding::variable);
        holdings.erase(places.begin(), places.end());
      }
    }
    for (const uint32_t variable : arriving_) {
      if (place >= first_slot && spare_bytes(variable, place) < 0) continue;
      const Holding holding{variable, place};
      const auto next = std::ranges::lower_bound(holdings, holding);
      if (next == holdings.end() || *next != holding) holdings.insert(next, holding);
    }
    if (holdings.size() > max_holdings) holdings.erase(holdings.begin(), holdings.end() - max_holdings);
  }

  void record(const Block* block) {
    Holdings& holdings = at_start(block);
    show(holdings, code_.block_starts[block->id]);
    for (const Value* v : block->values) {
      const uint32_t end = code_.value_ends[v->id];
      if (f_.info(v).is_call()) {
        clobber(v, holdings);
        show(holdings, end - 1);  // Where a debugger looks, for a frame that is waiting on its callee.
      }
      step(v, holdings);
      show(holdings, end);
    }
  }

  // Of several places, the last is used: a slot outlasts a register.
  std::vector<VariablePiece> pieces_of(uint32_t whole, const Holdings& holdings) const {
    std::vector<VariablePiece> pieces;
    for (size_t i = 0; i < holdings.size(); ++i) {
      const auto [variable, place] = holdings[i];
      if (parts_[variable].whole != whole || (i + 1 < holdings.size() && holdings[i + 1].variable == variable))
        continue;
      const bool in_slot = place >= first_slot;
      const int64_t skipped = in_slot && f_.target()->machine.big_endian ? spare_bytes(variable, place) : 0;
      pieces.push_back({parts_[variable].offset, f_.variables[variable].type->size(f_.word_size()),
                        in_slot ? no_register : static_cast<Register>(place),
                        in_slot ? frame_.offset_of(f_.stack_symbol(place - first_slot)) + skipped : 0});
    }
    std::ranges::sort(pieces, {}, &VariablePiece::offset);
    return pieces;
  }

  // From `offset` on, the variables are in these places. A range ends at `nowhere` until it is closed.
  void show(const Holdings& holdings, uint32_t offset) {
    if (holdings == shown_) return;
    Holdings& changes = spare_;
    changes.clear();
    std::ranges::set_symmetric_difference(holdings, shown_, std::back_inserter(changes));
    shown_ = holdings;
    for (const Holding& change : changes) {
      const uint32_t whole = parts_[change.variable].whole;
      std::vector<VariablePiece> pieces = pieces_of(whole, holdings);
      std::vector<LocationRange>& ranges = out_[whole].ranges;
      if (!ranges.empty() && ranges.back().end == nowhere) {
        if (ranges.back().pieces == pieces) continue;
        ranges.back().end = offset;
        if (ranges.back().begin >= offset) ranges.pop_back();
      }
      if (!pieces.empty()) ranges.push_back({offset, nowhere, std::move(pieces)});
    }
  }

  const Function& f_;
  const MachineCode& code_;
  const Frame& frame_;
  std::vector<VariableDebug>& out_;
  std::vector<std::optional<Holdings>> at_end_;  // By block; unset until it has been reached.
  std::vector<std::vector<uint32_t>> names_;     // By value.
  std::vector<Part> parts_;                      // By variable.
  Holdings shown_, current_, spare_;
  std::vector<uint32_t> arriving_;
};

void add_variables_in_memory(const Function& f, const MachineCode& code, const Frame& frame, FunctionDebug& debug) {
  std::vector<bool> seen(f.stack_symbol_count());
  f.for_each_value([&](const Value* v) {
    const Symbol* symbol = f.info(v).aux == AuxKind::Symbol && !f.info(v).pseudo ? v->symbol() : nullptr;
    if (symbol == nullptr || (symbol->kind != SymbolKind::Local && symbol->kind != SymbolKind::Parameter) ||
        seen[symbol->index])
      return;
    seen[symbol->index] = true;
    const VariablePiece whole{0, symbol->type->size(f.word_size()), no_register, frame.offset_of(symbol)};
    debug.variables.push_back(
        {symbol->name, symbol->type, false, {{debug.prologue_end, code.instruction_bytes, {whole}}}});
  });
}

}  // namespace

void name_parameters(Function& source) {
  for (Value* v : source.entry()->values) {
    if (v->op != Op::Arg || std::ranges::count(source.variables, v->symbol()->name, &Variable::name) != 0) continue;
    source.namings.push_back({static_cast<uint32_t>(source.variables.size()), v});
    source.variables.push_back({v->symbol()->name, v->type});
  }
}

FunctionDebug describe_for_debugger(const Function& f, const MachineCode& code) {
  const Frame frame(f);
  const bool pushes_return_address = f.target()->abi.link_register == no_register;
  FunctionDebug debug{code.block_starts[f.entry()->id],
                      frame.body_bytes + frame.save_bytes + (pushes_return_address ? f.word_size() : 0)};
  frame.for_each_saved(
      f, [&](Register r, int64_t offset, Type) { debug.saved_registers.emplace_back(r, frame.body_bytes + offset); });
  if (!f.variables.empty()) Locator(f, code, frame, debug.variables).locate();
  add_variables_in_memory(f, code, frame, debug);
  for (VariableDebug& variable : debug.variables) {
    for (size_t i = 0; i < f.signature()->fields.size(); ++i)
      variable.is_parameter |= f.stack_symbol(i)->name == variable.name;
  }
  f.for_each_value([&](const Value* v) {
    if (v->op == Op::InlMark) debug.inline_marks.emplace_back(v->aux_int, code.value_ends[v->id]);
  });
  return debug;
}

}  // namespace assay
