// Keeps the memory chain valid when a rule's result uses a memory from below the root of its match.
//
// A proof treats memories as values, any of which may be read at any time. A machine has only the current one, so a
// sound rule can still be impossible to apply at a given place.
#pragma once

#include "backend/rewrite/match.h"

namespace assay {

// The block where the result can read those memories, or null if the rule must not be applied here.
Block* block_for_older_memory(const CompiledRule& rule, const Match& match);

}  // namespace assay
