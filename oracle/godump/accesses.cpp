// Whether an op faults on nil is found by running its meaning, and not taken from the tree's word for it.
#include "oracle/godump/accesses.h"

#include <algorithm>
#include <map>
#include <set>

#include "backend/lang/program.h"
#include "oracle/godump/dump.h"
#include "oracle/interp/block_order.h"

namespace assay::godump {
namespace {

constexpr uint64_t unmapped_bytes = 4096;

// The value that made the memory.
const Value* maker_of(const Value* memory) {
  for (;;) {
    const Structure structure = memory->block->function->info(memory).structure;
    if (structure != Structure::Copy && structure != Structure::Part && structure != Structure::Make) return memory;
    memory = memory->args().back();
  }
}

// Others take memory only to be kept in their place.
bool touches_memory(const Function& f, const Value* v) {
  const OpInfo& info = f.info(v);
  return v->memory_arg() != nullptr && info.structure != Structure::Copy && v->op != Op::LocalAddr &&
         v->op != Op::Convert && info.name != "SPanchored" && !info.name.ends_with("GetG");
}

class FaultProbe final : Environment {
 public:
  explicit FaultProbe(const GoTarget& go) : Environment({.machine = go.target.machine}), go_(go) {}

  bool faults(const Value* v, const Value* pointer) {
    const OpInfo& info = go_.ops[v->op];
    if (info.structure != Structure::None || v->memory_arg() == nullptr || v->aux != nullptr ||
        std::ranges::count(v->args(), pointer) == 0) {
      return false;
    }
    const Meaning& meaning = go_.meanings.of(v->op);
    const Program program(meaning.graph, meaning.results);
    std::vector<uint64_t> inputs{static_cast<uint64_t>(v->aux_int), 0, reinterpret_cast<uintptr_t>(v->type)};
    for (const Value* operand : v->args()) inputs.push_back(operand == pointer ? 0 : 1 << 20);
    std::array<uint64_t, 2> outputs{};
    has_faulted_ = false;
    program.run(inputs.data(), outputs.data(), *this);
    return has_faulted_;
  }

 private:
  uint64_t touch(uint64_t address) {
    has_faulted_ |= address < unmapped_bytes;
    return 0;
  }
  uint64_t load(uint64_t, uint64_t address, unsigned) override { return touch(address); }
  uint64_t store(uint64_t, uint64_t address, unsigned, uint64_t) override { return touch(address); }
  uint64_t zero_bytes(uint64_t, uint64_t address, uint64_t count) override { return count != 0 ? touch(address) : 0; }
  uint64_t move_bytes(uint64_t, uint64_t to, uint64_t from, uint64_t count) override {
    return count != 0 ? touch(std::min(to, from)) : 0;
  }

  const GoTarget& go_;
  bool has_faulted_ = false;
};

}  // namespace

// A join of different memories may lack a phi if nothing after it uses memory; it then has none.
std::vector<uint32_t> users_of_old_memory(const Function& f) {
  std::vector<std::optional<const Value*>> last(f.block_limit());
  std::set<uint32_t> labels;
  BlockOrder order;
  const auto is_current = [&](const Value* memory, const Value* current) {
    const Value* maker = maker_of(memory);
    return maker == current || (current != nullptr && maker->op == Op::InitMem && current->op == Op::InitMem);
  };
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    labels.clear();
    order.start(f);
    for (size_t i = f.postorder().size(); i-- > 0;) {
      const Block* block = f.postorder()[i];
      std::optional<const Value*> current;
      for (const Edge& from : block->predecessors) {
        const std::optional<const Value*> arriving = last[from.block->id];
        if (arriving) current = !current || current == arriving ? *arriving : nullptr;
      }
      for (const Value* v : block->values) {
        if (v->op == Op::InitMem || (v->op == Op::Phi && v->type->is_memory())) current = v;
        for (size_t k = 0; v->op == Op::Phi && v->type->is_memory() && k < v->arg_count(); ++k) {
          const std::optional<const Value*> arriving = last[block->predecessor(k)->id];
          if (arriving && !is_current(v->arg(k), *arriving)) labels.insert(v->label);
        }
      }
      const bool is_scheduled = f.stage >= Stage::Scheduled;
      for (const Value* v : is_scheduled ? std::span<const Value* const>(block->values) : order.of(*block)) {
        if (!touches_memory(f, v)) continue;
        const bool is_argument = v->memory_arg()->op == Op::InitMem && v->memory_arg()->label >= Dump::label_limit;
        if (!is_argument && !is_current(v->memory_arg(), current.value_or(nullptr))) labels.insert(v->label);
        if (v->type->gives_memory()) current = maker_of(v);
      }
      has_changed |= std::exchange(last[block->id], current) != current;
    }
  }
  return {labels.begin(), labels.end()};
}

// If memory does not change before the fault, the check goes back where it was, which is the same to an observer.
void make_faults_explicit(const Function& before, Function& after, const GoTarget& go) {
  std::map<uint32_t, Value*> kept;
  after.for_each_value([&](Value* v) { kept[v->label] = v; });
  FaultProbe probe(go);
  for (const Block* earlier : before.blocks) {
    const Value* next = nullptr;  // The first after the check that is still there.
    for (size_t i = earlier->values.size(); i-- > 0;) {
      const Value* check = earlier->values[i];
      const auto same = kept.find(check->label);
      if (same != kept.end()) next = same->second;
      if (check->op != Op::NilCheck || same != kept.end() || next == nullptr || !kept.contains(check->arg(0)->label))
        continue;
      Value* pointer = kept[check->arg(0)->label];
      Block* block = next->block;
      const auto start = std::ranges::find(block->values, next);
      const auto fault = std::find_if(start, block->values.end(), [&](const Value* v) {
        return v->op == Op::NilCheck ? v->arg(0) == pointer : probe.faults(v, pointer);
      });
      if (fault == block->values.end()) continue;
      const auto is_effect = [&](const Value* v) { return v->type->gives_memory() && touches_memory(after, v); };
      const bool goes_back = std::none_of(start, fault, is_effect) && kept.contains(check->arg(1)->label);
      const ptrdiff_t place = (goes_back ? start : fault) - block->values.begin();
      Value* memory = goes_back ? kept[check->arg(1)->label] : (*fault)->memory_arg();
      Value* added = block->add(Op::NilCheck, types::void_, {pointer, memory});
      added->label = check->label;
      std::rotate(block->values.begin() + place, block->values.end() - 1, block->values.end());
      if (goes_back) next = added;
    }
  }
}

}  // namespace assay::godump
