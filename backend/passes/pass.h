// What a pass is, and the small steps that passes share. pass_list.inc lists the passes.
#pragma once

#include "backend/ir/function.h"
#include "backend/passes/shuffle.h"

namespace assay {

class Gates;
class Rewriter;

struct PassContext {
  Rewriter& rewriter;
  std::string_view pass;  // The running pass's name.
  Gates& gates;           // For new code that bisection should be able to turn off.
  Shuffle shuffle;        // A heuristic asks it whether to do something else this time.
};

// A pass gets a verified function that is bound to its target, and leaves one. Running it twice must be harmless,
// unless it moves the function to the next stage.
using PassFunction = void(Function& f, PassContext& context);

// The value at the end of a chain of copies. Shortens the chain, so that the work for a whole function is linear.
Value* copy_source(Value* copy);
// Makes every user of a Copy, and every naming of one, read what it copies; then deletes the copies.
void eliminate_copies(Function& f);
// Turns the phis of blocks that have one predecessor into copies.
void simplify_phis_of_one_edge(Function& f);
// Deletes unreachable blocks, the dead edge of each First block, and values that nothing live needs.
void eliminate_dead_code(Function& f);
// Afterward, every predecessor of a block that has several is Plain.
void split_edges_into_merges(Function& f);
// Afterward, every block but the entry comes after one of its predecessors, and each loop's blocks are together.
void order_blocks(Function& f);

}  // namespace assay
