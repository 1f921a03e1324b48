// A pointer counts as logged if that very term was.
#include "oracle/validate/walk/barrier_audit.h"

#include <fmt/core.h>

namespace assay::validation {

Term BarrierAudit::make_room(const Site& site, int64_t entries) {
  constexpr int64_t least_capacity = 8;
  if (entries < 0 || entries > least_capacity) throw Unproved{"a WB asks for no more room than a log has"};
  if (!attempt_.judge.holds(flag_, site.paths, attempt_.at_most(Effort::Glance)))
    throw Unproved{fmt::format("v{} runs only while barriers are on", site.value->label), attempt_.judge.doubt};
  const Term room = attempt_.graph.fresh(attempt_.graph.word_bits);
  rooms_[room].assign(entries, no_paths);
  return room;
}

Term BarrierAudit::flag_at(const Address& address, int64_t size) const {
  if (address.object < 0 || address.offset != 0) return Term::None;
  const Object& object = attempt_.graph.objects[address.object];
  const bool is_flag = object.global != nullptr && object.global == attempt_.setting.platform.barrier_flag;
  return is_flag && object.address == address.base ? attempt_.graph.fit(flag_, 8 * size) : Term::None;
}

bool BarrierAudit::logs(const Site& site, const Address& address, Term value) {
  const auto room = rooms_.find(address.base);
  if (room == rooms_.end()) return false;
  Guards& guards = attempt_.guards;
  const int64_t word_size = attempt_.graph.machine.word_size, entry = address.offset / word_size;
  if (address.offset % word_size != 0 || entry < 0 || entry >= std::ssize(room->second) ||
      attempt_.graph.width(value) != attempt_.graph.word_bits || !guards.implies(site.paths, ~room->second[entry])) {
    throw Unproved{fmt::format("v{} fills a free entry of the write barrier's log", site.value->label)};
  }
  room->second[entry] = guards.either(room->second[entry], site.paths);
  Paths& where = logged_.try_emplace(value, no_paths).first->second;
  where = guards.either(where, site.paths);
  return true;
}

// Room that was given before a call is gone too, so all of it counts as filled.
void BarrierAudit::forget(Paths paths) {
  attempt_.graph.spend(logged_.size());
  for (auto& [pointer, where] : logged_) where = attempt_.guards.both(where, ~paths);
  for (auto& [room, entries] : rooms_) {
    for (Paths& filled : entries) filled = attempt_.guards.either(filled, paths);
  }
}

void BarrierAudit::check_logged(const Site& site, std::span<const Term> pointers, std::string_view which) {
  Guards& guards = attempt_.guards;
  Paths missing = guards.both(site.paths, guards.of(flag_));
  for (const Term pointer : pointers) {
    if (attempt_.graph.is_constant(pointer, 0)) return;
    const int32_t object = attempt_.setting.platform.logs_globals ? -1 : attempt_.graph.address(pointer).object;
    if (object >= 0 && attempt_.graph.objects[object].global != nullptr) return;
    if (const auto found = logged_.find(pointer); found != logged_.end())
      missing = guards.both(missing, ~found->second);
  }
  if (!attempt_.judge.impossible(missing, attempt_.at_most(Effort::Glance))) {
    throw Unproved{fmt::format("the {} pointer that v{} writes is logged", which, site.value->label),
                   attempt_.judge.doubt};
  }
}

// The old pointer may have been read a few writes earlier: whatever those put in the slot has been logged as new.
void BarrierAudit::check_write(const Site& site, const Address& address, int64_t size, Type type, Term before,
                               Term after) {
  constexpr size_t max_earlier_writes = 256;
  Memories& memories = attempt_.memories;
  const int64_t word_size = attempt_.graph.machine.word_size;
  if (type == nullptr || !type->has_pointers || type->size(word_size) == 0) return;
  if (address.object >= 0 && attempt_.graph.objects[address.object].global == nullptr) return;
  for (int64_t element = 0; element < size; element += type->size(word_size)) {
    for_each_leaf(type, word_size, [&](Type leaf, int64_t offset) {
      if (!leaf->is_pointer() || element + offset + word_size > size) return;
      const Address slot = address + (element + offset);
      check_logged(site, std::array{memories.load(after, slot, word_size)}, "new");
      std::vector<Term> old{memories.load(before, slot, word_size)};
      for (auto write = memories.last_write(before); write && old.size() < max_earlier_writes;
           write = memories.last_write(write->before)) {
        const Term earlier = memories.load(write->before, slot, word_size);
        if (logged_.contains(earlier)) old.push_back(earlier);
      }
      check_logged(site, old, "old");
    });
  }
}

}  // namespace assay::validation
