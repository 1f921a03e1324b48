// The pipeline, in order: ASSAY_PASS(name, function, the stage it starts at, Required or Optional).
// ASSAY_ORDER(a, b) says that pass a must come before pass b.
// ASSAY_RULES(set, pass) names the first pass that runs a RuleSet.

ASSAY_PASS("word size", fix_word_size, Source, Required)
ASSAY_PASS("early phielim", eliminate_phis, Source, Optional)
ASSAY_PASS("early deadcode", dead_code, Source, Required)
ASSAY_PASS("decompose user", decompose_user, Source, Required)
ASSAY_PASS("opt", optimize, Source, Optional)
ASSAY_PASS("short circuit", short_circuit, Source, Optional)
ASSAY_PASS("sccp", propagate_constants, Source, Optional)
ASSAY_PASS("opt deadcode", dead_code, Source, Optional)
ASSAY_PASS("generic cse", eliminate_common_subexpressions, Source, Optional)

ASSAY_PASS("nilcheck", eliminate_nil_checks, Source, Optional)
ASSAY_PASS("prove", prove_ranges, Source, Optional)
ASSAY_PASS("dead locals", eliminate_dead_locals, Source, Optional)
ASSAY_PASS("fuse", fuse_blocks, Source, Optional)
ASSAY_PASS("phiopt", convert_boolean_phis, Source, Optional)
ASSAY_PASS("branchelim", eliminate_branches, Source, Optional)
ASSAY_PASS("dead stores", eliminate_dead_stores, Source, Optional)
ASSAY_PASS("combine loads", combine_loads, Source, Optional)
ASSAY_PASS("combine stores", combine_stores, Source, Optional)
ASSAY_PASS("division", expand_division, Source, Optional)

ASSAY_PASS("write barrier", insert_write_barriers, Source, Required)
ASSAY_PASS("expand calls", expand_calls, Source, Required)

ASSAY_PASS("decompose builtin", decompose_builtin, Expanded, Required)
ASSAY_PASS("late opt", optimize, Expanded, Optional)
ASSAY_PASS("runtime calls", call_runtime, Expanded, Required)
ASSAY_PASS("decompose 64", decompose_64, Expanded, Required)
ASSAY_PASS("large moves", loop_large_moves, Expanded, Required)
ASSAY_PASS("generic deadcode", dead_code, Expanded, Required)

ASSAY_PASS("lower", lower, Expanded, Required)
ASSAY_PASS("check lower", check_lower, Expanded, Required)

ASSAY_PASS("lowered cse", eliminate_common_subexpressions, Lowered, Optional)
ASSAY_PASS("late lower", late_lower, Lowered, Optional)
ASSAY_PASS("tighten", tighten, Lowered, Optional)
ASSAY_PASS("critical", split_critical_edges, Lowered, Required)
ASSAY_PASS("likely", estimate_likelihood, Lowered, Optional)
ASSAY_PASS("layout", lay_out_blocks, Lowered, Required)
ASSAY_PASS("schedule", schedule, Lowered, Required)

ASSAY_PASS("flagalloc", allocate_flags, Scheduled, Required)
ASSAY_PASS("regalloc", allocate_registers, Scheduled, Required)

ASSAY_PASS("loop rotate", rotate_loops, Allocated, Optional)
ASSAY_PASS("trim", trim, Allocated, Optional)

ASSAY_ORDER("word size", "opt")                   // Rules are written for sized ops.
ASSAY_ORDER("short circuit", "opt deadcode")      // It leaves First blocks.
ASSAY_ORDER("sccp", "opt deadcode")               // It leaves First blocks and unused values.
ASSAY_ORDER("generic cse", "nilcheck")            // Pointers are compared by identity.
ASSAY_ORDER("generic cse", "prove")               // So are the values that facts are about.
ASSAY_ORDER("prove", "fuse")                      // A range test says less than its two branches.
ASSAY_ORDER("prove", "branchelim")                // Facts come from branches.
ASSAY_ORDER("prove", "division")                  // Unsigned division is cheaper.
ASSAY_ORDER("fuse", "branchelim")                 // Each side of a diamond must be one block.
ASSAY_ORDER("fuse", "dead stores")                // It looks at one block at a time.
ASSAY_ORDER("fuse", "combine stores")             // Likewise.
ASSAY_ORDER("dead stores", "write barrier")       // A barrier splits the block, and reads the slot.
ASSAY_ORDER("combine loads", "late opt")          // It leaves the narrow loads unused.
ASSAY_ORDER("write barrier", "expand calls")      // WB becomes a call.
ASSAY_ORDER("late opt", "runtime calls")          // Generic rules make ops that a target may lack.
ASSAY_ORDER("runtime calls", "decompose 64")      // A call's operands are halves.
ASSAY_ORDER("division", "runtime calls")          // What is still a 64-bit division may become a call.
ASSAY_ORDER("decompose builtin", "decompose 64")  // Aggregates have 64-bit parts.
ASSAY_ORDER("late opt", "decompose 64")           // Generic rules make 64-bit constants.
ASSAY_ORDER("lowered cse", "late lower")          // No value may be replaced once its upper bits are trusted.
ASSAY_ORDER("critical", "layout")
ASSAY_ORDER("critical", "regalloc")  // The allocator puts moves on edges.

ASSAY_RULES(WordSize, "word size")
ASSAY_RULES(Generic, "opt")
ASSAY_RULES(Division, "division")
ASSAY_RULES(Decompose, "decompose builtin")
ASSAY_RULES(Decompose64, "decompose 64")
ASSAY_RULES(Lower, "lower")
ASSAY_RULES(Late, "late lower")
