// Makes one store of neighbouring narrow ones, when they store constants, or the parts of one value in either byte
// order. Only integers and bools narrower than a word take part, so no pointer escapes its write barrier.
#include "backend/passes/builder.h"
#include "backend/passes/integer_ops.h"
#include "backend/passes/memory_place.h"
#include "backend/passes/pass.h"
#include "backend/target/target.h"

namespace assay {
namespace {

class StoreCombiner {
 public:
  explicit StoreCombiner(Function& f) : f_(f), run_(&f.scratch) {}

  // Returns whether it changed the function.
  bool run() {
    ArenaVector<Value*> stores(&f_.scratch);
    bool has_pair = false;
    for (const Block* b : f_.blocks) {
      for (Value* v : b->values) {
        if (!is_part(v)) continue;
        stores.push_back(v);
        has_pair |= is_part(v->memory_arg());
      }
    }
    if (!has_pair) return false;

    // LocalAddr takes a memory, but does not read it.
    address_uses_ = f_.value_table<int32_t>();
    f_.for_each_value([&](const Value* v) {
      if (v->op == Op::LocalAddr) ++address_uses_[v->memory_arg()->id];
    });
    const std::span<bool> is_followed = f_.value_table<bool>();
    for (const Value* store : stores) {
      if (const Value* before = previous(store)) is_followed[before->id] = true;
    }
    for (Value* store : stores) {
      if (!is_followed[store->id]) combine_run(store);
    }
    return changed_;
  }

 private:
  static constexpr size_t max_parts = 8;

  static bool is_constant(const Value* v) { return is_integer_constant(v) || v->op == Op::ConstBool; }

  bool is_part(const Value* v) const {
    if (v->op != Op::Store || !(is_constant(v->arg(1)) || family_of(v->arg(1)) == IntegerOp::Trunc)) return false;
    const Type type = v->aux_type();
    return (type->is_integer() || type->is_bool()) && type->size(f_.word_size()) < f_.word_size();
  }

  // The store just before, if nothing looks at memory between the two.
  Value* previous(const Value* store) const {
    Value* before = store->memory_arg();
    return before->block == store->block && is_part(before) && before->uses == 1 + address_uses_[before->id] ? before
                                                                                                             : nullptr;
  }

  // The value whose bits a Trunc gives, and how far up they are in it.
  std::pair<Value*, int64_t> source_of(const Value* truncation) const {
    Value* whole = truncation->arg(0);
    if (family_of(whole) != IntegerOp::Rsh && family_of(whole) != IntegerOp::RshU) return {whole, 0};
    const int64_t spare_bits = 8 * (whole->type->size(f_.word_size()) - truncation->type->size(f_.word_size()));
    const int64_t shift = constant_shift(whole, spare_bits + 1);
    return shift < 0 ? std::pair(whole, int64_t{0}) : std::pair(whole->arg(0), shift);
  }

  void combine_run(Value* last) {
    if (previous(last) == nullptr) return;
    run_.clear();
    for (Value* store = last; store != nullptr; store = previous(store)) {
      const int64_t shift = is_constant(store->arg(1)) ? 0 : source_of(store->arg(1)).second;
      run_.push_back({store, MemoryPlace(store->arg(0)), store->aux_type()->size(f_.word_size()), shift});
    }
    std::ranges::reverse(run_);
    for (size_t first = 0; first + 1 < run_.size();) {
      size_t count = std::min(max_parts, run_.size() - first);
      while (count > 1 && !replace_parts(std::span(run_).subspan(first, count))) --count;
      first += count;
    }
  }

  // The last of the stores becomes the wide one, since every operand is ready by then.
  bool replace_parts(std::span<const AccessPart> parts) {
    const std::optional<WideAccess> wide = cover(parts, f_);
    if (!wide) return false;
    const bool stores_constants =
        std::ranges::all_of(parts, [](const AccessPart& part) { return is_constant(part.access->arg(1)); });
    Value* whole = stores_constants ? join_constants(parts, *wide) : join_parts(parts, *wide);
    if (whole == nullptr) return false;
    Value* last = parts.back().access;
    last->set_arg(0, wide->lowest->access->arg(0));
    last->set_arg(1, whole);
    last->aux = types::integer(wide->size, false);
    for (const AccessPart& part : parts.first(parts.size() - 1)) {
      if (part.access->position.line == last->position.line)
        last->position.statement |= part.access->position.statement;
      part.access->become_copy_of(part.access->memory_arg());
    }
    return changed_ = true;
  }

  Value* join_constants(std::span<const AccessPart> parts, const WideAccess& wide) const {
    uint64_t bits = 0;
    for (const AccessPart& part : parts) {
      const uint64_t mask = (uint64_t{1} << 8 * part.size) - 1;
      bits |= (part.access->arg(1)->aux_int & mask) << wide.shift_of(part, f_.target()->machine.big_endian);
    }
    return f_.integer_constant(types::integer(wide.size, false), static_cast<int64_t>(bits));
  }

  Value* join_parts(std::span<const AccessPart> parts, const WideAccess& wide) const {
    Value* v = nullptr;
    for (const AccessPart& part : parts) {
      if (is_constant(part.access->arg(1))) return nullptr;
      Value* source = source_of(part.access->arg(1)).first;
      if (v != nullptr && source != v) return nullptr;
      v = source;
    }
    const std::optional<BitLayout> layout = find_layout(parts, wide, f_);
    if (!layout || !v->type->is_integer()) return nullptr;

    const Builder builder(parts.back().access);
    const Type type = types::integer(wide.size, false);
    const int64_t size = v->type->size(f_.word_size());
    if (layout->shift != 0) {
      v = builder.add(sized_op(IntegerOp::RshU, size), v->type, {v, f_.integer_constant(types::uint64, layout->shift)},
                      1);
    }
    if (wide.size < size) v = builder.add(resizing(wide.size, size).truncate, type, {v});
    return layout->swapped ? builder.add(byte_swap_op(wide.size), type, {v}) : v;
  }

  Function& f_;
  std::span<int32_t> address_uses_;
  ArenaVector<AccessPart> run_;  // Stores that follow each other, in order.
  bool changed_ = false;
};

}  // namespace

void combine_stores(Function& f, PassContext& /*context*/) {
  if (StoreCombiner(f).run()) eliminate_dead_code(f);
}

}  // namespace assay
