// Dominators and loops on random graphs, against their definitions.
#include <gtest/gtest.h>

#include <random>

#include "backend/ir/module.h"

namespace assay {
namespace {

Function& random_graph(Module& module, std::mt19937& random) {
  module.clear();
  Function& f = module.define(module.add_symbol(SymbolKind::Function, "f", module.types.func_of({}, {})), {});
  const size_t size = 2 + random() % 14;
  for (size_t i = 0; i < size; ++i) f.add_block();
  for (Block* block : f.blocks) {
    for (unsigned edges = 1 + random() % 2; edges != 0; --edges)
      block->add_edge_to(f.blocks[1 + random() % (size - 1)]);
  }
  return f;
}

bool reaches(const Block* from, const Block* to, const Block* avoiding) {
  std::vector<const Block*> seen;
  if (from != avoiding) seen.push_back(from);
  for (size_t i = 0; i < seen.size(); ++i) {
    for (const Edge& edge : seen[i]->successors) {
      if (edge.block != avoiding && std::ranges::count(seen, edge.block) == 0) seen.push_back(edge.block);
    }
  }
  return std::ranges::count(seen, to) != 0;
}

TEST(Analyses, DominatorsMatchTheirDefinition) {
  std::mt19937 random(1);
  Module module;
  for (int round = 0; round < 200; ++round) {
    const Function& f = random_graph(module, random);
    const DominatorTree& tree = f.dominators();
    for (Block* a : f.postorder()) {
      for (Block* b : f.postorder()) {
        ASSERT_EQ(tree.dominates(a, b), !reaches(f.entry(), b, a));
        const Block* common = a;
        while (!tree.dominates(common, b)) common = tree.parent(common);
        ASSERT_EQ(tree.common_dominator(a, b), common);
      }
    }
  }
}

TEST(Analyses, LoopsMatchTheirDefinition) {
  std::mt19937 random(2);
  Module module;
  size_t loops = 0;
  for (int round = 0; round < 300; ++round) {
    const Function& f = random_graph(module, random);
    loops += f.loops().loops().size();
    for (const Block* block : f.postorder()) {
      uint32_t depth = 0;
      for (const Loop& loop : f.loops().loops()) {
        const bool inside =
            block == loop.header || std::ranges::any_of(loop.header->predecessors, [&](const Edge& edge) {
              return f.dominators().dominates(loop.header, edge.block) && reaches(block, edge.block, loop.header);
            });
        ASSERT_EQ(loop.contains(f.loops().loop_of(block)), inside);
        depth += inside;
      }
      ASSERT_EQ(f.loops().depth(block), depth);
    }
  }
  EXPECT_GT(loops, 200U);
}

TEST(Analyses, AreForgottenWhenAnEdgeChanges) {
  Module module;
  Function& f = module.define(module.add_symbol(SymbolKind::Function, "f", module.types.func_of({}, {})), {});
  Block* entry = f.add_block();
  Block* left = f.add_block();
  Block* right = f.add_block();
  entry->add_edge_to(left);
  left->add_edge_to(right);
  right->add_edge_to(left);
  EXPECT_EQ(f.dominators().parent(right), left);
  EXPECT_FALSE(f.loops().irreducible());
  entry->add_edge_to(right);
  EXPECT_EQ(f.dominators().parent(right), entry);
  EXPECT_TRUE(f.loops().irreducible());
}

}  // namespace
}  // namespace assay
