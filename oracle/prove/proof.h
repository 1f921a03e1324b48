// What the prover finds out about one rule.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

enum class Verdict : uint8_t { Proved, Refuted, Assumed, Vacuous, Unknown, Unsupported };
inline constexpr std::string_view verdict_names[] = {"proved",  "refuted", "assumed",
                                                     "vacuous", "unknown", "unsupported"};

struct Proof {
  Verdict verdict = Verdict::Unknown;
  std::string reason;                  // For any verdict but `proved`.
  std::vector<std::string> contracts;  // That the proof leans on.
  std::string holds_for;               // How much of a register the proof is about, for one of Go's machines.
  std::string counterexample;          // Every value on both sides.
  std::string case_text;               // A .ssa file, if the match can be written as one.
  std::string case_target;             // A target like the counterexample's machine, if there is one.
  std::string crash;                   // The values of a match on which the rule would crash the compiler.
  bool timed_out = false;              // More time might change the verdict.
  bool is_ill_typed = false;           // That is the fault that refutes it. The cache does not keep this.
};

}  // namespace assay
