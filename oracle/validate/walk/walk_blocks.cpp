// Control flow. Blocks are walked in an order in which every edge goes forward, but those to a cycle's entries; a phi
// becomes a choice by the paths that arrive.
#include <algorithm>

#include "oracle/validate/walk/walker.h"

namespace assay::validation {
namespace {

constexpr uint32_t max_certain_iterations = 1024;
constexpr unsigned entry_bits = 32;

}  // namespace

Walker::Walker(Attempt& attempt, const Outline& own, const Outline& other, Side& side)
    : attempt_(attempt),
      graph_(attempt.graph),
      guards_(attempt.guards),
      frame_(attempt.frame),
      own_(own),
      other_(other),
      f_(own.function),
      side_(side),
      is_before_(&own == &attempt.setting.before),
      word_size_(graph_.machine.word_size),
      slots_(f_.value_limit()),
      blocks_(f_.block_limit()) {
  if (!is_before_ && attempt.setting.step.adds_barriers) audit_.emplace(attempt);
}

void Walker::walk() {
  enter_function();
  blocks_[f_.entry()->id].arrivals.push_back({all_paths});
  walk_items(own_.whole());
}

void Walker::walk_items(const Cycle& cycle) {
  for (const auto& [block, inner] : cycle.items) {
    if (block != nullptr) {
      walk_block(*block);
    } else if (arriving_at(*inner) != no_paths) {
      const auto is_shared = [&](const Block* entry) { return other_.enters_cycle(entry->label); };
      const bool has_partner =
          own_.cycle_count() == other_.cycle_count() || std::ranges::any_of(inner->entries, is_shared);
      has_partner && !attempt_.strategy.unrolls ? cut(*inner) : unroll(*inner);
    }
  }
}

void Walker::walk_iteration(const Cycle& cycle) {
  for (const Block* entry : cycle.entries) {
    BlockState& state = blocks_[entry->id];
    state.is_entry = true;
    state.starts = std::exchange(state.arrivals, {});
  }
  walk_items(cycle);
}

Paths Walker::arriving_at(const Cycle& cycle) {
  Paths paths = no_paths;
  for (const Block* entry : cycle.entries) {
    for (const Arrival& arrival : blocks_[entry->id].arrivals) paths = guards_.either(paths, arrival.paths);
  }
  return paths;
}

Term Walker::merge_arms(std::vector<Arm>& arms) {
  if (std::ranges::any_of(arms, [&](const Arm& arm) { return graph_.width(arm.value) == 8; })) {
    for (Arm& arm : arms) arm.value = graph_.as_byte(arm.value);
  }
  return guards_.merge(arms);
}

Walker::Arrival Walker::merge(std::span<const Arrival> arrivals) {
  Arrival merged{no_paths};
  for (const Arrival& arrival : arrivals) merged.paths = guards_.either(merged.paths, arrival.paths);
  std::vector<Arm> arms;
  for (size_t i = 0; !arrivals.empty() && i < arrivals[0].phis.size(); ++i) {
    arms.clear();
    for (const Arrival& arrival : arrivals) arms.push_back({arrival.paths, arrival.phis[i]});
    merged.phis.push_back(merge_arms(arms));
  }
  return merged;
}

Term Walker::entry_taken(const Cycle& cycle) {
  std::vector<Arm> arms;
  for (size_t i = 0; i < cycle.entries.size(); ++i) {
    for (const Arrival& arrival : blocks_[cycle.entries[i]->id].arrivals) {
      arms.push_back({arrival.paths, graph_.constant(entry_bits, i)});
    }
  }
  return guards_.merge(arms);
}

// The values from before the loop that it compares with the phi, or with something made from the phi in one step.
std::vector<Term> Walker::limits_of(const Value* phi, const Cycle& cycle) {
  std::vector<Term> limits;
  if (!attempt_.strategy.guesses_ranges || !is_before_ || !phi->type->is_integer()) return limits;
  for (const Block* block : cycle.blocks) {
    const Value* test = block->kind() == Op::If ? block->control() : nullptr;
    for (size_t i = 0; test != nullptr && test->arg_count() == 2 && i < 2; ++i) {
      const Value *tested = test->arg(i), *limit = test->arg(1 - i);
      if (tested != phi && std::ranges::count(tested->args(), phi) == 0) continue;
      if (limit->arg_count() == 0 && limit->op != Op::Arg && limit->type->is_integer() && slots_[limit->id].time == 0) {
        limits.push_back(graph_.constant(bits_of(phi->type), limit->aux_int));
      } else if (slots_[limit->id].time != 0 && std::ranges::count(cycle.blocks, limit->block) == 0) {
        if (graph_.width(leaves_of(limit)[0]) == bits_of(phi->type)) limits.push_back(leaves_of(limit)[0]);
      }
    }
  }
  return limits;
}

// A cycle with several entries is taken as a loop that starts by going to one of them.
void Walker::cut(const Cycle& cycle) {
  CutLoop& loop = loops_.emplace_back(CutLoop{&cycle, static_cast<int32_t>(loops_.size()), loop_, arriving_at(cycle)});
  const Value* where = cycle.entries[0]->terminator;
  Event entering{.kind = Event::Kind::EnterLoop,
                 .paths = loop.paths,
                 .where = where,
                 .operands = {entry_taken(cycle)},
                 .outputs = {graph_.fresh(entry_bits)},
                 .loop = &loop,
                 .loop_number = loop.number};
  for (uint32_t e = 0; e < cycle.entries.size(); ++e) {
    const Arrival first = merge(std::exchange(blocks_[cycle.entries[e]->id].arrivals, {}));
    size_t next = 0;
    for (const Value* phi : cycle.entries[e]->values) {
      for (uint32_t leaf = 0; phi->op == Op::Phi && leaf < leaf_count(phi->type); ++leaf) {
        if (first.paths == no_paths) throw GiveUp{"a cycle has an entry that no path takes"};
        loop.carried.push_back({phi, leaf, e, first.phis[next++], first.paths, limits_of(phi, cycle)});
        expose(loop.carried.back().initial);
      }
    }
  }
  meet(entering);
  side_.enter(loop);

  Paths left = loop.paths;
  for (uint32_t e = 0; e < cycle.entries.size(); ++e) {
    const bool is_last = e + 1 == cycle.entries.size();
    Arrival start{is_last ? left : guards_.both(left, guards_.of(graph_.equal(entering.outputs[0], e)))};
    left = guards_.both(left, ~start.paths);
    for (const Carried& carried : loop.carried) {
      if (carried.entry == e) start.phis.push_back(carried.head);
    }
    blocks_[cycle.entries[e]->id].arrivals.push_back(std::move(start));
  }
  loop_ = loop.number;
  walk_iteration(cycle);
  loop_ = loop.outer;

  Event repeating{.kind = Event::Kind::RepeatLoop,
                  .paths = arriving_at(cycle),
                  .where = where,
                  .loop = &loop,
                  .loop_number = loop.number};
  if (repeating.paths != no_paths) repeating.operands.push_back(entry_taken(cycle));
  auto carried = loop.carried.begin();
  for (uint32_t e = 0; e < cycle.entries.size(); ++e) {
    const Arrival again = merge(std::exchange(blocks_[cycle.entries[e]->id].arrivals, {}));
    for (size_t next = 0; carried != loop.carried.end() && carried->entry == e; ++carried) {
      carried->repeating = again.paths;
      carried->next = again.paths != no_paths ? again.phis[next++] : carried->head;
      expose(carried->next);
    }
  }
  meet(repeating);
  side_.repeat(loop);
}

std::vector<const Value*> Walker::used_outside(const Cycle& cycle) const {
  std::vector<bool> is_inside(f_.block_limit()), is_listed(f_.value_limit());
  for (const Block* block : cycle.blocks) is_inside[block->id] = true;
  std::vector<const Value*> values;
  graph_.spend(own_.value_count / 8);
  f_.for_each_value([&](const Value* user) {
    for (const Value* v : user->args()) {
      if (is_inside[user->block->id] || !is_inside[v->block->id] || is_listed[v->id]) continue;
      is_listed[v->id] = true;
      values.push_back(v);
    }
  });
  return values;
}

// An iteration that every path repeats does not count against the bound.
void Walker::unroll(const Cycle& cycle) {
  const std::vector<const Value*> values = used_outside(cycle);
  std::vector<std::vector<Arrival>> last_values(values.size());
  uint32_t uncertain = 0;
  for (uint32_t iteration = 0;; ++iteration) {
    const uint32_t start_time = time_;
    const Paths started = arriving_at(cycle);
    walk_iteration(cycle);
    Paths again = arriving_at(cycle);
    const bool is_certain = again == started && iteration < max_certain_iterations;
    if (!is_certain && attempt_.judge.impossible(again, attempt_.at_most(Effort::Glance))) again = no_paths;
    for (size_t i = 0; i < values.size(); ++i) {
      const Slot& slot = slots_[values[i]->id];
      const Paths leaving = slot.time > start_time ? guards_.both(slot.paths, ~arriving_at(cycle)) : no_paths;
      const std::span<const Term> leaves = leaves_of(values[i]);
      if (leaving != no_paths) last_values[i].push_back({leaving, {leaves.begin(), leaves.end()}});
    }
    if (again == no_paths) break;
    if (is_certain || uncertain++ < attempt_.setting.limits.unroll) continue;
    attempt_.is_bounded = true;
    attempt_.judge.exclude(again);
    break;
  }
  for (const Block* entry : cycle.entries) blocks_[entry->id].arrivals.clear();
  for (size_t i = 0; i < values.size(); ++i) {
    if (last_values[i].empty()) continue;
    const Arrival merged = merge(last_values[i]);
    Slot& slot = slots_[values[i]->id];
    slot = {static_cast<uint32_t>(leaves_.size()), slot.count, ++time_, slot.visits, merged.paths};
    leaves_.insert(leaves_.end(), merged.phis.begin(), merged.phis.end());
  }
}

// Until a block is scheduled, a value runs on every path that reaches its memory, but for those on which a nil check
// fails that it depends on: by the check's result or, if it takes memory, by the check's pointer.
Paths Walker::paths_of(const Value* v, Paths stretch, std::span<const Value* const> checked) {
  Paths& with_pointers = slots_[v->id].with_pointers = all_paths;
  if (f_.stage >= Stage::Scheduled || replaces_memory(f_, v)) return here_;
  Paths paths = stretch;
  for (const Value* argument : v->args()) {
    if (argument->block == v->block) {
      paths = guards_.both(paths, slots_[argument->id].paths);
      with_pointers = guards_.both(with_pointers, slots_[argument->id].with_pointers);
    }
    if (v->op != Op::NilCheck && std::ranges::count(checked, argument) != 0) {
      with_pointers = guards_.both(with_pointers, guards_.of(graph_.nonzero(read(argument, graph_.word_bits))));
    }
  }
  return v->memory_arg() != nullptr ? guards_.both(paths, with_pointers) : paths;
}

void Walker::walk_block(const Block& block) {
  BlockState& state = blocks_[block.id];
  const Arrival arrival = merge(std::exchange(state.is_entry ? state.starts : state.arrivals, {}));
  if (arrival.paths == no_paths) return;
  here_ = arrival.paths;
  auto next = arrival.phis.begin();
  for (const Value* phi : block.values) {
    if (phi->op != Op::Phi) continue;
    start(phi, here_);
    made_.assign(next, next + static_cast<ptrdiff_t>(leaf_count(phi->type)));
    next += std::ssize(made_);
    define(phi);
  }

  // An order remembers the values that it has placed.
  if (&block == f_.entry() || slots_[block.terminator->id].visits != 0) order_.start(f_);
  graph_.spend(slots_[block.terminator->id].visits != 0 ? f_.value_limit() / 64 : 0);
  const auto values = f_.stage >= Stage::Scheduled ? std::span<const Value* const>(block.values) : order_.of(block);
  std::vector<const Value*> checked;
  for (size_t i = 0; i < values.size();) {
    const Paths stretch = here_;
    checked.clear();
    size_t end = i;
    for (bool is_last = false; end < values.size() && !is_last; ++end) {
      if (values[end]->op == Op::NilCheck) checked.push_back(values[end]->arg(0));
      is_last = replaces_memory(f_, values[end]);
    }
    for (; i < end; ++i) {
      if (values[i]->op == Op::Phi) continue;
      site_.value = values[i];
      start(values[i], paths_of(values[i], stretch, checked));
      compute(values[i]);
      define(values[i]);
    }
  }
  leave_block(block);
}

void Walker::leave_block(const Block& block) {
  const Value* v = block.terminator;
  start(v, here_);
  const Paths paths = here_;
  if (v->op == Op::Ret) return leave_function(v->arg(0));
  if (block.successors.empty()) return side_.require(site_, graph_.boolean(false));
  if (f_.info(v).structure == Structure::None) {
    compute(v);
    Term condition = made_[0];
    side_.branch(site_, condition);
    const Paths taken = guards_.of(condition);
    follow(block.successors[0], guards_.both(paths, taken));
    return follow(block.successors[1], guards_.both(paths, ~taken));
  }
  if (v->arg_count() == 0) return follow(block.successors[0], paths);
  if (f_.info(v).successors != OpInfo::many_successors) throw GiveUp{f_.info(v).name + " has no meaning", true};

  const Term index = read(v->arg(0), graph_.word_bits);
  side_.require(site_, graph_.below(index, block.successors.size()));
  Paths left = paths;
  for (size_t i = 0; i < block.successors.size(); ++i) {
    const Paths taken =
        i + 1 == block.successors.size() ? left : guards_.both(left, guards_.of(graph_.equal(index, i)));
    left = guards_.both(left, ~taken);
    follow(block.successors[i], taken);
  }
}

void Walker::follow(const Edge& edge, Paths paths) {
  if (paths == no_paths) return;
  Arrival arrival{paths};
  for (const Value* phi : edge.block->values) {
    if (phi->op != Op::Phi) continue;
    site_ = {phi, 0, paths};
    append(phi->arg(edge.index), phi->type, arrival.phis);
  }
  blocks_[edge.block->id].arrivals.push_back(std::move(arrival));
}

}  // namespace assay::validation
