// Traces each place that a location list gives back to the values that reach it. The lists are built by a forward flow,
// with which this shares no code.
#include "oracle/validate/allocation_lists.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include "backend/ir/crash_guard.h"
#include "backend/object/frame.h"
#include "backend/target/target.h"

namespace assay {
namespace {

// A register, or else the bytes at an offset in the frame.
struct Place {
  Register reg;
  int64_t offset;

  bool operator==(const Place&) const = default;
};

class ListChecker {
 public:
  ListChecker(const Function& f, const MachineCode& code)
      : f_(f),
        code_(code),
        frame_(f),
        names_(f.value_table<const Name*>()),
        parts_(f.scratch.array<Part>(f.variables.size())),
        points_(&f.scratch),
        work_(&f.scratch) {
    for (const Naming& naming : f.namings) {
      names_[naming.value->id] = f.scratch.make<Name>(Name{naming.variable, names_[naming.value->id]});
    }
    for (size_t i = 0; i < parts_.size(); ++i) {
      const Variable* whole = &f.variables[i];
      for (; whole->whole >= 0; whole = &f.variables[whole->whole]) parts_[i].offset += whole->offset;
      parts_[i].whole = whole;
    }
    list_points();
  }

  void check(const VariableDebug& variable) {
    for (const LocationRange& range : variable.ranges) {
      if (range.begin >= range.end || range.end > code_.instruction_bytes) {
        throw CompilerFault(fmt::format("a location list has a range outside the code: that of {}", variable.name));
      }
      for (const VariablePiece& piece : range.pieces) {
        if (!is_stack_variable(variable, piece)) check({&variable, piece.offset, piece.size}, range, piece);
      }
    }
  }

 private:
  struct Name {
    uint32_t variable;
    const Name* next;
  };
  struct Part {
    const Variable* whole = nullptr;
    int64_t offset = 0;
  };
  // Some bytes of a variable.
  struct Wanted {
    const VariableDebug* variable;
    int64_t offset, size;
  };
  // Where a debugger can stop: after the first `done` values of the block, or inside the call that is the last of them.
  struct Point {
    uint32_t offset;
    const Block* block;
    size_t done;
  };
  struct Question {
    const Block* block;
    size_t done;
    Place place;
  };

  void list_points() {
    const auto add = [&](const Point& point) {
      if (!points_.empty() && points_.back().offset == point.offset) points_.pop_back();  // No code follows it.
      points_.push_back(point);
    };
    for (const Block* b : f_.blocks) {
      add({code_.block_starts[b->id], b, 0});
      for (size_t i = 0; i < b->values.size(); ++i) {
        const uint32_t end = code_.value_ends[b->values[i]->id];
        if (f_.info(b->values[i]).is_call()) add({end - 1, b, i + 1});
        add({end, b, i + 1});
      }
    }
  }

  // Such a variable is its memory, whatever that holds.
  bool is_stack_variable(const VariableDebug& variable, const VariablePiece& piece) const {
    for (size_t i = 0; piece.reg == no_register && i < f_.stack_symbol_count(); ++i) {
      const Symbol* symbol = f_.stack_symbol(i);
      if (symbol->type == variable.type && symbol->name == variable.name && symbol->kind != SymbolKind::SpillSlot &&
          frame_.offset_of(symbol) + piece.offset == piece.stack_offset) {
        return true;
      }
    }
    return false;
  }

  bool is_named(const Value* v, const Wanted& wanted) const {
    for (const Name* name = names_[v->id]; name != nullptr; name = name->next) {
      const Part& part = parts_[name->variable];
      if (part.offset == wanted.offset && part.whole->name == wanted.variable->name &&
          f_.variables[name->variable].type->size(f_.word_size()) == wanted.size) {
        return true;
      }
    }
    return false;
  }

  // Where the value's low `size` bytes are, if it has that many.
  std::optional<Place> place_of(const Value* v, int64_t size) const {
    const Location& location = f_.locations[v->id];
    if (location.reg != no_register && !v->type->is_tuple()) return Place{location.reg, 0};
    const int64_t spare = location.slot != nullptr ? v->type->size(f_.word_size()) - size : -1;
    if (spare < 0) return std::nullopt;
    return Place{no_register, frame_.offset_of(location.slot) + (f_.target()->machine.big_endian ? spare : 0)};
  }

  bool overwrites(const Value* v, const Place& place, int64_t size) const {
    const Location& location = f_.locations[v->id];
    if (place.reg == no_register) {
      if (v->op != Op::StoreReg) return false;
      const int64_t start = frame_.offset_of(location.slot);
      return start < place.offset + size && place.offset < start + v->type->size(f_.word_size());
    }
    const OpInfo& info = f_.info(v);
    if (info.is_call()) return (f_.target()->abi.callee_saved & mask_of(place.reg)) == 0;
    if ((info.registers.clobbers & mask_of(place.reg)) != 0) return true;
    return !info.pseudo && (location.reg == place.reg || location.second == place.reg);
  }

  void check(const Wanted& wanted, const LocationRange& range, const VariablePiece& piece) {
    const Place place{piece.reg, piece.reg == no_register ? piece.stack_offset : 0};
    Question known{nullptr, 0, place};
    for (auto point = std::ranges::lower_bound(points_, range.begin, {}, &Point::offset);
         point != points_.end() && point->offset < range.end; ++point) {
      work_.push_back({point->block, point->done, place});
      while (!work_.empty()) {
        const Question question = work_.back();
        work_.pop_back();
        trace(question, wanted, known);
      }
      known = {point->block, point->done, place};
    }
  }

  // Follows the place back to the start of its block, where it becomes a question for each predecessor. A phi writes
  // nothing, since its operands are in its place already.
  void trace(Question question, const Wanted& wanted, const Question& known) {
    auto& [block, done, place] = question;
    for (; done != 0; --done) {
      if (block == known.block && done == known.done && place == known.place) return;
      const Value* v = block->values[done - 1];
      if (place_of(v, wanted.size) == place) {
        if (is_named(v, wanted)) return;
        if (f_.info(v).structure == Structure::Copy || v->op == Op::Convert) {
          const std::optional<Place> source = place_of(v->arg(0), wanted.size);
          if (!source) fail(wanted, v);
          place = *source;
          continue;
        }
      }
      if (overwrites(v, place, wanted.size)) fail(wanted, v);
    }
    if (block == f_.entry()) fail(wanted, nullptr);
    if (!asked_.emplace(wanted.variable, wanted.offset, block->id, place.reg, place.offset).second) return;
    for (const Edge& edge : block->predecessors) {
      if (overwrites(edge.block->terminator, place, wanted.size)) fail(wanted, edge.block->terminator);
      work_.push_back({edge.block, edge.block->values.size(), place});
    }
  }

  [[noreturn]] static void fail(const Wanted& wanted, const Value* writer) {
    throw CompilerFault(
        fmt::format("a location list points at something else than its variable: byte {} of {} is {}", wanted.offset,
                    wanted.variable->name, writer != nullptr ? "overwritten" : "in a place that was never written"),
        writer);
  }

  const Function& f_;
  const MachineCode& code_;
  const Frame frame_;
  std::span<const Name*> names_;  // By value.
  std::span<Part> parts_;         // By variable.
  ArenaVector<Point> points_;     // In order of offset.
  ArenaVector<Question> work_;
  absl::flat_hash_set<std::tuple<const VariableDebug*, int64_t, uint32_t, Register, int64_t>> asked_;
};

}  // namespace

void check_location_lists(const Function& f, const MachineCode& code, const FunctionDebug& debug) {
  ListChecker checker(f, code);
  for (const VariableDebug& variable : debug.variables) checker.check(variable);
}

void check_location_lists(const Function& f, const MachineCode& code) {
  run_guarded("emit", f, [&] { check_location_lists(f, code, describe_for_debugger(f, code)); });
}

}  // namespace assay
