// The changes that the program mutator is made of. They aim at a well-typed and valid result, but promise none: the
// mutator keeps only what the verifier and the interpreter accept.
#pragma once

#include "backend/ir/module.h"
#include "fuzz/gen/random.h"

namespace assay {

// Changes a constant, an op, an operand, a memory access or a branch.
void mutate_body(Function& f, Random& random);
// Puts a copy of one of the donor's expressions in place of an operand. The donor may be of any module.
void graft_expression(Function& f, const Function& donor, Random& random);
// A program whose main function goes on, from one of its returns, to do what the donor's does. Null if it would have
// too many parameters. Both programs are spoilt.
std::unique_ptr<Module> splice_programs(Module& program, Module& donor, Random& random);

}  // namespace assay
