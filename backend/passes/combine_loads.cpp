// Makes one load of neighbouring narrow ones that are extended, shifted and put together, in either byte order.
#include "backend/passes/builder.h"
#include "backend/passes/integer_ops.h"
#include "backend/passes/memory_place.h"
#include "backend/passes/pass.h"

namespace assay {
namespace {

// The parts have no bits in common, so these ops all do the same to them.
bool joins(IntegerOp family) { return family == IntegerOp::Or || family == IntegerOp::Add || family == IntegerOp::Xor; }

bool is_extended_load(const Value* v) {
  return family_of(v) == IntegerOp::ZeroExt && v->uses == 1 && v->arg(0)->op == Op::Load && v->arg(0)->uses == 1 &&
         v->arg(0)->type->is_integer();
}

class LoadCombiner {
 public:
  explicit LoadCombiner(Function& f) : f_(f), terms_(&f.scratch), parts_(&f.scratch), work_(&f.scratch) {}

  void run() {
    const std::span<bool> is_inner = f_.value_table<bool>();
    ArenaVector<Value*> sums(&f_.scratch);
    f_.for_each_value([&](Value* v) {
      if (!joins(family_of(v)) || !v->type->is_integer()) return;
      sums.push_back(v);
      for (const Value* argument : v->args()) is_inner[argument->id] |= continues(v, argument);
    });
    for (Value* v : sums) {
      if (!is_inner[v->id]) combine(v);
    }
  }

 private:
  static constexpr size_t max_parts = 8;
  static constexpr size_t max_terms = 32;

  static bool continues(const Value* sum, const Value* argument) {
    return argument->op == sum->op && argument->uses == 1 && argument->type->is_integer();
  }

  static Value* load_in(Value* term) {
    if (family_of(term) == IntegerOp::Lsh && term->uses == 1) term = term->arg(0);
    return is_extended_load(term) ? term->arg(0) : nullptr;
  }

  void combine(Value* root) {
    const int64_t size = root->type->size(f_.word_size());
    terms_.clear();
    parts_.clear();
    work_.assign({root});
    while (!work_.empty()) {
      Value* v = work_.back();
      work_.pop_back();
      if (v == root || continues(root, v)) {
        work_.insert(work_.end(), v->args().begin(), v->args().end());
        continue;
      }
      terms_.push_back(v);
      Value* load = load_in(v);
      const int64_t shift = family_of(v) == IntegerOp::Lsh ? constant_shift(v, 8 * size) : 0;
      if (load == nullptr || shift < 0 || parts_.size() == max_terms) continue;
      parts_.push_back({load, MemoryPlace(load->arg(0)), load->type->size(f_.word_size()), shift});
    }
    std::ranges::sort(parts_, {}, [](const AccessPart& part) { return std::pair(part.shift, part.access->id); });

    const size_t old_terms = terms_.size();
    for (size_t first = 0; first + 1 < parts_.size();) {
      size_t count = std::min(max_parts, parts_.size() - first);
      while (count > 1 && !replace_parts(root, std::span(parts_).subspan(first, count))) --count;
      first += count;
    }
    if (terms_.size() == old_terms) return;
    // The old sums are left unused, so no variable is shown a value that it never had.
    const Builder builder(root);
    Value* sum = nullptr;
    for (Value* term : terms_) {
      if (term != nullptr) sum = sum == nullptr ? term : builder.add(root->op, root->type, {sum, term});
    }
    root->become_copy_of(sum);
  }

  bool replace_parts(const Value* root, std::span<const AccessPart> parts) {
    const int64_t size = root->type->size(f_.word_size());
    const std::optional<WideAccess> wide = cover(parts, f_);
    const std::optional<BitLayout> layout = wide ? find_layout(parts, *wide, f_) : std::nullopt;
    if (!layout || wide->size > size) return false;
    // All the loads dominate the root. Only at the last of them are all the bytes known to be there.
    const Value* last = wide->lowest->access;
    for (const AccessPart& part : parts) {
      const Value* load = part.access;
      if (load->memory_arg() != last->memory_arg()) return false;
      if (load->block != last->block && f_.dominators().dominates(last->block, load->block)) last = load;
    }

    const Type type = types::integer(wide->size, false);
    Value* v = Builder(last).load(type, wide->lowest->access->arg(0), last->memory_arg());
    const Builder builder(root);
    if (layout->swapped) v = builder.add(byte_swap_op(wide->size), type, {v});
    if (wide->size < size) v = builder.add(resizing(wide->size, size).zero_extend, root->type, {v});
    if (layout->shift != 0) {
      v = builder.add(sized_op(IntegerOp::Lsh, size), root->type,
                      {v, f_.integer_constant(types::uint64, layout->shift)}, 1);
    }
    for (Value*& term : terms_) {
      if (term != nullptr && std::ranges::count(parts, load_in(term), &AccessPart::access) != 0) term = nullptr;
    }
    terms_.push_back(v);
    return true;
  }

  Function& f_;
  ArenaVector<Value*> terms_;  // Of the sum in hand. Those that a wide load has replaced are null.
  ArenaVector<AccessPart> parts_;
  ArenaVector<Value*> work_;
};

}  // namespace

void combine_loads(Function& f, PassContext& /*context*/) {
  size_t loads = 0;
  for (const Block* b : f.blocks) loads += std::ranges::count_if(b->values, is_extended_load);
  if (loads < 2) return;
  const uint32_t limit = f.value_limit();
  LoadCombiner(f).run();
  if (f.value_limit() != limit) eliminate_dead_code(f);
}

}  // namespace assay
