// Two memories are the same if, since the memory that they both come from, each byte was last written with the same
// value in both, and writes that may overlap came in the same order.
#include <algorithm>
#include <map>

#include "oracle/validate/judge/judge.h"

namespace assay::validation {

class Judge::MemoryComparison {
 public:
  MemoryComparison(Judge& judge, const Window& window, Effort effort)
      : judge_(judge), graph_(judge.graph_), memories_(judge.memories_), window_(window), effort_(effort) {}

  // A memory, and the writes to it that are in the window, the latest first.
  struct History {
    Term start;
    std::vector<Write> writes;
  };

  bool compare(History after, History before, Paths paths) {
    if (paths == no_paths) return true;
    const Graph::Nesting nesting(graph_);
    while (after.start != before.start) {
      History &later = after.start > before.start ? after : before, &earlier = &later == &after ? before : after;
      if (!step_back(later, paths) && !step_back(earlier, paths)) break;
    }
    const bool has_writes = !after.writes.empty() || !before.writes.empty();
    if (after.start == before.start) {
      if (same_writes(after.writes, before.writes, paths)) return true;
    } else if (has_writes && same_writes(after.writes, before.writes, paths) &&
               compare({after.start}, {before.start}, paths)) {
      return true;
    }
    const Doubt doubt = judge_.doubt;
    if (after.start != before.start && (graph_.is_choice(after.start) || graph_.is_choice(before.start))) {
      return compare_by_cases(after, before, paths);
    }
    if (judge_.impossible(paths, effort_)) return true;
    if (after.start == before.start) judge_.doubt = doubt;
    return false;
  }

 private:
  // The bytes of one base between two neighbouring ends of writes, and which write of each side is last there.
  struct Cell {
    Address start;
    int64_t size;
    std::array<size_t, 2> writers;
  };
  static constexpr size_t nobody = SIZE_MAX;
  static constexpr int64_t max_compared_bytes = 1 << 14;  // Of a cell that the sides write in different ways.

  bool step_back(History& history, Paths paths) {
    graph_.spend(1);
    const std::optional<Write> write = memories_.last_write(history.start);
    const Term earlier = write ? write->before : judge_.decided(history.start, paths);
    if (write && is_in_window(*write, paths)) history.writes.push_back(*write);
    return std::exchange(history.start, earlier) != earlier;
  }

  bool is_in_window(const Write& write, Paths paths) const {
    if (!window_.has_stack && write.to.object >= 0 && graph_.objects[write.to.object].global == nullptr) return false;
    return window_.size < 0 || may_overlap(write.to, write.size, window_.start, window_.size, paths);
  }

  bool may_overlap(const Address& x, int64_t x_size, const Address& y, int64_t y_size, Paths paths) const {
    const auto meet = [&](int64_t x_at, int64_t y_at) { return x_at < y_at + y_size && y_at < x_at + x_size; };
    if (x.base == y.base) return meet(x.offset, y.offset);
    if (memories_.are_apart(x, y)) return false;
    const auto are_other_parts = [&](const Address& x_range, const Address& y_range, int64_t size) {
      const int64_t x_at = x.offset - x_range.offset, y_at = y.offset - y_range.offset;
      return x.base == x_range.base && y.base == y_range.base && x_at >= 0 && x_at + x_size <= size && y_at >= 0 &&
             y_at + y_size <= size && !meet(x_at, y_at);
    };
    return std::ranges::none_of(judge_.copies_, [&](const Copy& copy) {
      return (are_other_parts(copy.x, copy.y, copy.size) || are_other_parts(copy.y, copy.x, copy.size)) &&
             judge_.guards_.implies(paths, copy.paths);
    });
  }

  bool compare_by_cases(const History& after, const History& before, Paths paths) {
    const bool splits_after =
        graph_.is_choice(after.start) && (!graph_.is_choice(before.start) || after.start > before.start);
    const Paths first = judge_.guards_.of(graph_[splits_after ? after.start : before.start].operands()[0]);
    return std::ranges::all_of(std::array{first, ~first},
                               [&](Paths arm) { return compare(after, before, judge_.guards_.both(paths, arm)); });
  }

  std::vector<Cell> cut_into_cells(const std::array<std::span<const Write>, 2>& sides) const {
    std::map<Term, std::vector<int64_t>> ends;
    for (const std::span<const Write> writes : sides) {
      for (const Write& write : writes) {
        ends[write.to.base].insert(ends[write.to.base].end(), {write.to.offset, write.to.offset + write.size});
      }
    }
    std::vector<Cell> cells;
    for (auto& [base, offsets] : ends) {
      std::ranges::sort(offsets);
      offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
      for (size_t i = 0; i + 1 < offsets.size(); ++i) {
        Cell cell{{}, offsets[i + 1] - offsets[i], {nobody, nobody}};
        for (size_t side = 0; side < 2; ++side) {
          graph_.spend(sides[side].size() / 8);
          const auto writer = std::ranges::find_if(
              sides[side], [&](const Write& write) { return write.to.base == base && covers(write, offsets[i]); });
          if (writer == sides[side].end()) continue;
          cell.writers[side] = writer - sides[side].begin();
          cell.start = writer->to + (offsets[i] - writer->to.offset);
        }
        if (cell.start.base != Term::None) cells.push_back(cell);
      }
    }
    return cells;
  }

  static bool covers(const Write& write, int64_t offset) {
    return write.to.offset <= offset && offset < write.to.offset + write.size;
  }

  bool same_writes(std::span<const Write> after, std::span<const Write> before, Paths paths) {
    std::vector<Cell> in_both;
    for (const Cell& cell : cut_into_cells({after, before})) {
      if (window_.size >= 0 && !may_overlap(cell.start, cell.size, window_.start, window_.size, paths)) continue;
      if (cell.writers[0] == nobody || cell.writers[1] == nobody) {
        if (!changes_nothing(cell.writers[0] == nobody ? before : after, cell, paths)) return false;
      } else {
        if (!same_bytes(after[cell.writers[0]], before[cell.writers[1]], cell, paths)) return false;
        in_both.push_back(cell);
      }
    }
    graph_.spend(in_both.size() * in_both.size() / 16);
    for (const Cell& x : in_both) {
      for (const Cell& y : in_both) {
        const bool is_reordered = x.writers[0] < y.writers[0] && x.writers[1] > y.writers[1];
        if (!is_reordered || !may_overlap(x.start, x.size, y.start, y.size, paths)) continue;
        const auto first_byte = [&](const Cell& cell) {
          const Write& write = after[cell.writers[0]];
          return memories_.written(write, cell.start.offset - write.to.offset, 1);
        };
        const Term one = graph_.term_of(x.start), meet = graph_.equal(one, graph_.term_of(y.start));
        const Term byte = first_byte(x);
        judge_.doubt = {paths, graph_.both(meet, graph_.differ(byte, first_byte(y)))};
        return false;
      }
    }
    return true;
  }

  // Whether each write to the cell puts there what it holds already.
  bool changes_nothing(std::span<const Write> writes, const Cell& cell, Paths paths) {
    return std::ranges::all_of(writes, [&](const Write& write) {
      if (write.to.base != cell.start.base || !covers(write, cell.start.offset)) return true;
      const Write kept{write.before, cell.start, cell.size, Term::None, write.before, cell.start};
      return cell.writers[0] == nobody ? same_bytes(kept, write, cell, paths) : same_bytes(write, kept, cell, paths);
    });
  }

  bool same_bytes(const Write& after, const Write& before, const Cell& cell, Paths paths) {
    const int64_t in_after = cell.start.offset - after.to.offset, in_before = cell.start.offset - before.to.offset;
    const auto is_zeros = [](const Write& write) { return write.value == Term::None && write.source == Term::None; };
    if (is_zeros(after) && is_zeros(before)) return true;
    if (after.source != Term::None && before.source != Term::None && after.from.base == before.from.base &&
        after.from.offset + in_after == before.from.offset + in_before &&
        judge_.same_memory(after.source, before.source, {before.from + in_before, cell.size}, paths, effort_)) {
      return true;
    }
    for (int64_t done = 0; done < cell.size; done += 8) {
      const int64_t size = std::min<int64_t>(8, cell.size - done);
      const Term value = memories_.written(after, in_after + done, size);
      if (done == max_compared_bytes ||
          !judge_.refines(value, memories_.written(before, in_before + done, size), paths, effort_)) {
        return false;
      }
    }
    return true;
  }

  Judge& judge_;
  Graph& graph_;
  Memories& memories_;
  const Window& window_;
  const Effort effort_;
};

bool Judge::same_memory(Term after, Term before, const Window& window, Paths paths, Effort effort) {
  if (after == before) return true;
  if (effort != Effort::Syntax) return MemoryComparison(*this, window, effort).compare({after}, {before}, paths);
  doubt = {paths, graph_.boolean(true)};
  return false;
}

}  // namespace assay::validation
