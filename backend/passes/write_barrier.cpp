// Inserts write barriers. While runtime.writeBarrier is set, code that overwrites a pointer outside the stack first
// logs the old and the new pointer, in room that WB gives:
//
//   if runtime.writeBarrier { buffer := WB(2); buffer[0] = new; buffer[1] = *p }
//   *p = new
//
// The stores themselves stay as they are. Running the pass again only logs the same pointers again.
#include <fmt/core.h>

#include "backend/ir/module.h"
#include "backend/passes/cut_blocks.h"
#include "backend/passes/parts.h"

namespace assay {
namespace {

constexpr size_t max_entries = 8;               // Of one WB.
constexpr size_t max_stores = max_entries / 2;  // Behind one test of the flag.
constexpr int64_t max_unrolled_elements = 4;
constexpr int64_t max_logged_fields = 4096;  // Of one Move or Zero, not counting a loop's iterations.

// Writes the code that logs pointers. It goes in a Plain block, and in loops on that block's edge.
class Logger {
 public:
  Logger(const Builder& builder, Value* memory)
      : builder_(builder), memory_(memory), word_size_(builder.function().word_size()) {}

  void log_writes_of(const Value* write) {
    if (write->op == Op::Store) {
      ArenaVector<Value*> leaves(&builder_.function().scratch);
      append_leaves(builder_, write->arg(1), leaves);
      auto leaf = leaves.begin();
      for_each_leaf(write->aux_type(), word_size_, [&](Type type, int64_t offset) {
        Value* value = *leaf++;
        if (!type->is_pointer()) return;
        if (value->op != Op::ConstNil) add({value});
        add({write->arg(0), offset});
      });
    } else {
      log_elements(write->aux_type(), {write->arg(0), write->op == Op::Move ? write->arg(1) : nullptr}, 0,
                   write->aux_int);
    }
  }

  // Gives the memory after all the logging.
  Value* flush() {
    if (count_ == 0) return memory_;
    const Type tuple = builder_.function().types().tuple_of(types::unsafe_pointer, types::mem);
    Value* room = builder_.add(Op::WB, tuple, {memory_}, static_cast<int64_t>(count_));
    Value* buffer = builder_.add(Op::Select0, types::unsafe_pointer, {room});
    memory_ = builder_.add(Op::Select1, types::mem, {room});
    for (size_t i = 0; i < count_; ++i) {
      const auto [base, offset] = entries_[i];
      Value* pointer = offset ? builder_.load(types::uintptr, builder_.offset(base, *offset), memory_) : base;
      memory_ = builder_.store(types::uintptr, builder_.offset(buffer, int64_t(i * word_size_)), pointer, memory_);
    }
    count_ = 0;
    return memory_;
  }

 private:
  struct Entry {
    Value* base = nullptr;
    std::optional<int64_t> offset;  // If set, the pointer to log is in memory, at base plus this.
  };
  struct Places {
    Value* to;
    Value* from;  // Null for a Zero.
  };

  void add(const Entry& entry) {
    if (count_ == max_entries) flush();
    entries_[count_++] = entry;
  }

  // Logs the pointers in `size` bytes of consecutive elements, the last of which may be cut short.
  void log_elements(Type element, Places places, int64_t offset, int64_t size) {
    const int64_t step = element->size(word_size_);
    int64_t done = 0;
    if (size / step > max_unrolled_elements) {
      done = size / step * step;
      const CountedLoop loop(builder_, flush(), step, done);
      builder_ = loop.body();
      memory_ = loop.memory();
      log_value(element, {loop.advance(places.to), places.from != nullptr ? loop.advance(places.from) : nullptr},
                offset, step);
      builder_ = loop.finish(flush());
    }
    for (; done < size; done += step) log_value(element, places, offset + done, size - done);
  }

  // Logs the pointers in the first `size` bytes of a value.
  void log_value(Type type, Places places, int64_t offset, int64_t size) {
    size = std::min(size, type->size(word_size_));
    if (!type->has_pointers || size < word_size_) return;
    if (++fields_ > max_logged_fields) {
      throw InputError(fmt::format("{}: a write barrier covers at most {} fields that hold pointers",
                                   builder_.function().symbol->name, max_logged_fields));
    }
    if (type->is_pointer()) {
      if (places.from != nullptr) add({places.from, offset});
      add({places.to, offset});
    } else if (type->is(TypeKind::Array)) {
      log_elements(type->element, places, offset, size);
    } else {
      for (const Field& field : type->fields) {
        log_value(field.type, places, offset + field.offset(word_size_), size - field.offset(word_size_));
      }
    }
  }

  Builder builder_;
  Value* memory_;
  const unsigned word_size_;
  std::array<Entry, max_entries> entries_;
  size_t count_ = 0;
  int64_t fields_ = 0;
};

class BarrierInserter {
 public:
  explicit BarrierInserter(Function& f) : f_(f) {}

  void run() {
    ArenaVector<Value*> writes(&f_.scratch);
    f_.for_each_value([&](Value* v) {
      if (writes_pointers(v) && !on_stack(v->arg(0))) writes.push_back(v);
    });
    if (writes.empty()) return;

    link_neighbours(writes);
    ArenaVector<Value*> cuts(&f_.scratch), firsts(&f_.scratch);
    for (Value* write : writes) {
      if (links_[write->id].follows) continue;
      size_t count = 0;
      for (Value* v = write; v != nullptr; v = links_[v->id].next) {
        if (count++ % max_stores != 0) continue;
        // This becomes the phi that joins the paths with and without logging.
        cuts.push_back(Builder(v).add(Op::Copy, types::mem, {v->memory_arg()}));
        v->set_arg(v->arg_count() - 1, cuts.back());
        firsts.push_back(v);
      }
    }
    cut_blocks(f_, cuts);
    for (size_t i = 0; i < cuts.size(); ++i) add_barrier(cuts[i], firsts[i]);
  }

 private:
  enum class Place : uint8_t { Unknown, Stack, Elsewhere };
  struct Link {
    Value* next = nullptr;  // The next store that may share this one's barrier.
    bool needs_barrier = false;
    bool follows = false;
  };

  bool writes_pointers(const Value* v) const {
    if (v->op != Op::Store && v->op != Op::Move && v->op != Op::Zero) return false;
    return v->aux != nullptr && v->aux_type()->has_pointers && v->aux_type()->size(f_.word_size()) != 0;
  }

  bool on_stack(const Value* address) {
    if (places_.empty()) places_ = f_.value_table(Place::Unknown);
    const auto is_derived = [&](const Value* v) {
      const bool keeps_object = v->op == Op::OffPtr || v->op == Op::AddPtr || v->op == Op::SubPtr ||
                                v->op == Op::PtrIndex || v->op == Op::NilCheck || v->op == Op::Copy;
      return keeps_object && places_[v->id] == Place::Unknown;
    };
    const Value* base = address;
    while (is_derived(base)) base = base->arg(0);
    const bool stack = places_[base->id] == Place::Stack || base->op == Op::LocalAddr || base->op == Op::SelectNAddr;
    for (; address != base; address = address->arg(0)) places_[address->id] = stack ? Place::Stack : Place::Elsewhere;
    return stack;
  }

  // Stores can share a barrier if only stores come between them and nothing reads the memories in between, for then
  // all their operands are ready before the first.
  void link_neighbours(std::span<Value* const> writes) {
    links_ = f_.value_table<Link>();
    for (const Value* write : writes) links_[write->id].needs_barrier = true;
    for (Value* write : writes) {
      if (write->op != Op::Store) continue;
      for (const Value* v = write->memory_arg(); v->op == Op::Store && v->uses == 1 && v->block == write->block;
           v = v->memory_arg()) {
        if (!links_[v->id].needs_barrier) continue;
        links_[v->id].next = write;
        links_[write->id].follows = true;
        break;
      }
    }
  }

  void add_barrier(Value* join, const Value* first) {
    const Builder test(join->block->predecessor(), first->position);
    Value* memory = join->arg(0);
    Logger logger(test.in(test.block()->split_edge(0)), memory);
    for (size_t i = 0; i < max_stores && first != nullptr; ++i, first = links_[first->id].next) {
      logger.log_writes_of(first);
    }
    join->reset(Op::Phi, {logger.flush(), memory});

    Value* flag = test.add(Op::Addr, types::unsafe_pointer, {f_.constant(Op::SB, types::uintptr)}, 0,
                           runtime_module().find("runtime.writeBarrier"));
    test.block()->terminator->reset(Op::If, {test.load(types::bool_, flag, memory)});
    test.block()->likelihood = Likelihood::Unlikely;
    test.block()->add_edge_to(join->block);
  }

  Function& f_;
  std::span<Place> places_;  // Of the addresses that are derived from others.
  std::span<Link> links_;
};

}  // namespace

void insert_write_barriers(Function& f, PassContext& /*context*/) { BarrierInserter(f).run(); }

}  // namespace assay
