// Removes a store whose bytes are all overwritten later in its block, before anything can see them. A call, a panic, a
// nil check and an atomic op see all of memory; a load sees what it may overlap.
#include <utility>

#include "backend/lang/value_facts.h"
#include "backend/passes/memory_place.h"
#include "backend/passes/pass.h"

namespace assay {
namespace {

bool is_write(const Value* v) { return v->op == Op::Store || v->op == Op::Zero || v->op == Op::Move; }

class DeadStoreFinder {
 public:
  explicit DeadStoreFinder(Function& f) : f_(f), links_(f.value_table<Link>()) {}

  // Returns whether it removed a store.
  bool run() {
    ArenaVector<Value*> writes(&f_.scratch);
    for (const Block* b : f_.blocks) {
      writes.clear();
      for (Value* v : b->values) {
        const Value* memory = v->memory_arg();
        if (memory == nullptr || v->op == Op::LocalAddr) continue;
        const bool is_step = is_write(v) || v->op == Op::VarDef;
        if (is_step) writes.push_back(v);
        if (memory->block != b) continue;
        if (is_step) {
          links_[memory->id].is_followed = true;
        } else {
          links_[v->id].next_reader = std::exchange(links_[memory->id].first_reader, v);
        }
      }
      for (Value* last : writes) {
        if (!links_[last->id].is_followed) walk_back(last);
      }
    }
    return changed_;
  }

 private:
  static constexpr size_t max_shadows = 12;

  struct Link {
    const Value* first_reader = nullptr;  // Of a memory, in its own block.
    const Value* next_reader = nullptr;
    bool is_followed = false;  // By a write in its block.
  };
  // Bytes that will be overwritten.
  struct Shadow {
    const Value* pointer;
    MemoryPlace place;
    int64_t size;
    Type type;
  };

  int64_t size_of(const Value* write) const {
    return write->op == Op::Store ? write->aux_type()->size(f_.word_size()) : write->aux_int;
  }

  void walk_back(Value* v) {
    shadow_count_ = 0;
    redefined_ = nullptr;
    for (const Block* b = v->block; v->block == b && (is_write(v) || v->op == Op::VarDef);) {
      for (const Value* reader = links_[v->id].first_reader; reader != nullptr;
           reader = links_[reader->id].next_reader) {
        note_reader(reader);
      }
      Value* before = v->memory_arg();
      if (v->op == Op::VarDef) {
        redefined_ = v->symbol();
      } else {
        visit_write(v);
      }
      v = before;
    }
  }

  void visit_write(Value* v) {
    const Shadow write{v->arg(0), MemoryPlace(v->arg(0)), size_of(v), v->aux_type()};
    if (is_overwritten(write)) {
      v->become_copy_of(v->memory_arg());
      changed_ = true;
      return;
    }
    // A Store leaves padding as it was.
    if (v->op != Op::Store || !(write.type->is(TypeKind::Struct) || write.type->is(TypeKind::Array))) {
      shadows_[shadow_count_ < max_shadows ? shadow_count_++ : evictions_++ % max_shadows] = write;
    }
    if (v->op == Op::Move) note_read(v->arg(1), v->aux_int);
  }

  void note_reader(const Value* reader) {
    if (reader->op == Op::Load) return note_read(reader->arg(0), reader->type->size(f_.word_size()));
    shadow_count_ = 0;
    redefined_ = nullptr;
  }

  void note_read(const Value* pointer, int64_t size) {
    const auto may_overlap = [&](const Shadow& shadow) {
      return !are_disjoint(pointer, size, shadow.pointer, shadow.size, f_.word_size());
    };
    shadow_count_ = std::remove_if(shadows_.begin(), shadows_.begin() + shadow_count_, may_overlap) - shadows_.begin();
    if (redefined_ == nullptr) return;
    const Symbol* variable = MemoryPlace(pointer).variable();
    if (variable == nullptr || variable == redefined_) redefined_ = nullptr;
  }

  static bool has_pointers(Type type) { return type != nullptr && type->has_pointers; }

  bool is_overwritten(const Shadow& write) const {
    if (redefined_ != nullptr && write.place.variable() == redefined_) return true;
    int64_t covered = 0;
    for (bool advanced = true; advanced && covered < write.size;) {
      advanced = false;
      for (const Shadow& shadow : std::span(shadows_).first(shadow_count_)) {
        const std::optional<int64_t> start = shadow.place.distance_from(write.place);
        if (!start || *start > covered || *start + shadow.size <= covered) continue;
        // The write that stays must log the old pointers in its barrier.
        if (has_pointers(write.type) && !has_pointers(shadow.type)) continue;
        covered = *start + shadow.size;
        advanced = true;
      }
    }
    return covered >= write.size;
  }

  Function& f_;
  std::span<Link> links_;
  std::array<Shadow, max_shadows> shadows_{};
  size_t shadow_count_ = 0;
  size_t evictions_ = 0;
  const Symbol* redefined_ = nullptr;  // A local that a later VarDef makes uninitialised.
  bool changed_ = false;
};

}  // namespace

void eliminate_dead_stores(Function& f, PassContext& /*context*/) {
  if (DeadStoreFinder(f).run()) eliminate_dead_code(f);
}

}  // namespace assay
