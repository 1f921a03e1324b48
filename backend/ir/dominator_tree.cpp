// Dominators by the Semi-NCA algorithm (Georgiadis, Tarjan and Werneck): semidominators as in Lengauer-Tarjan, then
// each block's dominator as the nearest ancestor of its search parent that is no deeper than its semidominator.
#include "backend/ir/analyses.h"
#include "backend/ir/function.h"

namespace assay {
namespace {

// A block, under its number in a depth-first search.
struct Vertex {
  Block* block;
  uint32_t parent;
  uint32_t semidominator;
  uint32_t ancestor;  // In the forest of finished vertices, with its paths compressed.
  uint32_t least;     // The least semidominator on the compressed path.
  uint32_t next_successor;
};

constexpr uint32_t unreached = ~uint32_t{0};

std::span<Vertex> search(const Function& f, std::span<uint32_t> numbers) {
  const std::span<Vertex> vertices = f.block_table<Vertex>();
  uint32_t count = 0;
  numbers[f.entry()->id] = count;
  vertices[count++] = {f.entry(), unreached, 0, 0, 0, 0};
  for (uint32_t current = 0; current != unreached;) {
    Vertex& vertex = vertices[current];
    if (vertex.next_successor == vertex.block->successors.size()) {
      current = vertex.parent;
    } else if (Block* next = vertex.block->successor(vertex.next_successor++); numbers[next->id] == unreached) {
      vertices[count] = {next, current, count, current, count, 0};
      current = numbers[next->id] = count++;
    }
  }
  return vertices.first(count);
}

// The least semidominator among `from` and its ancestors above `current`.
uint32_t least_on_path(std::span<Vertex> vertices, uint32_t from, uint32_t current, std::span<uint32_t> path) {
  size_t length = 0;
  for (uint32_t v = from; vertices[v].ancestor > current; v = vertices[v].ancestor) path[length++] = v;
  while (length != 0) {
    Vertex& vertex = vertices[path[--length]];
    vertex.least = std::min(vertex.least, vertices[vertex.ancestor].least);
    vertex.ancestor = vertices[vertex.ancestor].ancestor;
  }
  return vertices[from].least;
}

}  // namespace

void DominatorTree::compute(const Function& f) {
  const std::span<uint32_t> numbers = f.block_table<uint32_t>(unreached);
  const std::span<uint32_t> path = f.block_table<uint32_t>();
  const std::span<Vertex> vertices = search(f, numbers);
  for (uint32_t current = vertices.size() - 1; current != 0; --current) {
    Vertex& vertex = vertices[current];
    for (const Edge& edge : vertex.block->predecessors) {
      const uint32_t from = numbers[edge.block->id];
      if (from == unreached) continue;
      vertex.semidominator =
          std::min(vertex.semidominator, from <= current ? from : least_on_path(vertices, from, current, path));
    }
    vertex.least = vertex.semidominator;
  }

  nodes_.assign(f.block_limit(), {});
  nodes_[f.entry()->id].jump = f.entry();
  for (const Vertex& vertex : vertices.subspan(1)) {
    Block* dominator = vertices[vertex.parent].block;
    while (numbers[dominator->id] > vertex.semidominator) {
      const Node& above = nodes_[dominator->id];
      dominator = numbers[above.jump->id] > vertex.semidominator ? above.jump : above.parent;
    }
    Node& above = nodes_[dominator->id];
    const Node& jumped = nodes_[above.jump->id];
    // Myers' skew-binary jumps: two equal jumps in a row merge into one.
    const bool merge = above.depth - jumped.depth == jumped.depth - depth(jumped.jump);
    nodes_[vertex.block->id] = {dominator, nullptr, above.first_child, merge ? jumped.jump : dominator,
                                above.depth + 1};
    above.first_child = vertex.block;
  }
  number(f.entry());
}

void DominatorTree::number(Block* root) {
  preorder_.clear();
  for (Block* block = root; block != nullptr;) {
    nodes_[block->id].entry = preorder_.size();
    preorder_.push_back(block);
    Block* next = first_child(block);
    for (; next == nullptr && block != nullptr; block = parent(block)) {
      nodes_[block->id].exit = preorder_.size();
      next = next_sibling(block);
    }
    block = next;
  }
}

Block* DominatorTree::common_dominator(Block* a, const Block* b) const {
  while (!dominates(a, b)) {
    const Node& node = nodes_[a->id];
    a = dominates(node.jump, b) ? node.parent : node.jump;
  }
  return a;
}

}  // namespace assay
