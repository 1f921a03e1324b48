// Lays one rule's match over another's.
#include "oracle/prove/prover.h"

namespace assay {
namespace {

constexpr uint32_t unmapped = ~uint32_t{0};
constexpr size_t most_covers = 16;

struct CoverSearch {
  const Rule &earlier, &later;
  const OpTable& ops;
  std::vector<Cover> found;

  // `pending` holds pairs of nodes that are yet to be laid on each other.
  void search(std::vector<std::pair<uint32_t, uint32_t>> pending, std::vector<uint32_t> nodes) {
    while (!pending.empty() && found.size() < most_covers) {
      const auto [general, particular] = pending.back();
      pending.pop_back();
      if (nodes[general] == particular) continue;
      if (nodes[general] != unmapped) return;
      nodes[general] = particular;
      const MatchNode &a = earlier.match[general], &b = later.match[particular];
      if (a.op == Op::Invalid) continue;
      if (a.op != b.op || (a.more_args ? a.args.size() > b.args.size() : b.more_args || a.args.size() != b.args.size()))
        return;
      const size_t first = pending.size();
      for (size_t i = 0; i < a.args.size(); ++i) pending.emplace_back(a.args[i], b.args[i]);
      if (!ops[a.op].commutative || a.args.size() < 2 || b.args[0] == b.args[1]) continue;
      search(pending, nodes);
      std::swap(pending[first].second, pending[first + 1].second);
    }
    if (pending.empty()) found.push_back({&earlier, std::move(nodes)});
  }
};

}  // namespace

std::vector<Cover> find_covers(const Rule& earlier, const Rule& later, const OpTable& ops) {
  if (!earlier.unsupported.empty() || !later.unsupported.empty() || earlier.match[0].op != later.match[0].op) return {};
  CoverSearch search{earlier, later, ops};
  search.search({{0, 0}}, std::vector(earlier.match.size(), unmapped));
  return search.found;
}

}  // namespace assay
