// One file for each entry, written whole and then renamed, with a digest of its own on the first line.
#include "oracle/prove/cache.h"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "backend/source/output.h"

namespace assay {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Proof, verdict, reason, contracts, holds_for, counterexample, case_text, case_target,
                                   crash, timed_out)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Examination, proof, shadowing_covers)

namespace {

std::string describe_term(const TermGraph& graph, Term term) {
  return (term == Term::None ? "-" : graph.to_string(term)) + "\n";
}

template <class Numbers>
std::string describe_numbers(const Numbers& numbers) {
  std::string text;
  for (const auto number : numbers) text += std::to_string(static_cast<uint64_t>(number)) + " ";
  return text + "\n";
}

std::string describe_machines(const Theory& theory) {
  std::string text;
  for (const Machine& machine : theory.machines) {
    text += fmt::format("{} {} {} {}\n", machine.word_size, machine.big_endian, machine.unaligned_access, machine.arch);
  }
  return text;
}

}  // namespace

std::string digest(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), bytes.data());
  std::string hex;
  for (const unsigned char byte : bytes) hex += fmt::format("{:02x}", byte);
  return hex;
}

std::filesystem::path default_cache_folder() {
  const auto variable = [](const char* name) {
    return std::filesystem::path(std::getenv(name) == nullptr ? "" : std::getenv(name));
  };
  if (variable("XDG_CACHE_HOME").is_absolute()) return variable("XDG_CACHE_HOME") / "assay";
  return variable("HOME").is_absolute() ? variable("HOME") / ".cache" / "assay" : "";
}

ProofCache::ProofCache(const std::filesystem::path& folder, const ProverOptions& options)
    : folder_(folder / "proofs"),
      options_(options),
      versions_(std::string(prover_version()) + Solver::version(options.solver)) {}

std::string ProofCache::op_digest(Op op, const Theory& theory) {
  const std::scoped_lock lock(mutex_);
  std::string& known = op_digests_[{&theory.ops, describe_machines(theory), op}];
  if (!known.empty()) return known;
  const OpInfo& info = theory.ops[op];
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {}\n", info.name, info.registers.inputs[0],
                  info.registers.inputs[1], is_generic(op), static_cast<int>(info.structure), info.structure_index,
                  static_cast<int>(info.aux), info.aux_int ? operand_name(info.aux_int->operand) : "", info.is_block,
                  info.successors, info.variadic, info.pseudo, info.commutative);
  for (const Parameter& parameter : info.parameters) text += fmt::format("{} ", operand_name(parameter.operand));
  text += "-> " + describe_numbers(info.results);
  for (size_t machine = 0; machine < theory.machines.size() && info.structure == Structure::None; ++machine) {
    const Meaning& meaning = theory.meanings(machine).of(op);
    text += describe_term(meaning.graph, meaning.precondition) + describe_term(meaning.graph, meaning.specified);
    for (const Term result : meaning.results) text += describe_term(meaning.graph, result);
  }
  return known = digest(text) + "\n";
}

// The terms have the rule's helpers inlined, so they change when a helper does.
std::string ProofCache::describe(const Rule& rule, const Theory& theory) {
  const TermGraph& graph = rule.graph;
  std::string text = fmt::format("{}\n{}\n", rule.text, rule.swaps_successors) + describe_term(graph, rule.crashes);
  for (const MatchNode& node : rule.match) text += op_digest(node.op, theory) + describe_numbers(node.args);
  for (const Term condition : rule.conditions) text += describe_term(graph, condition);
  for (const ResultNode& node : rule.result) {
    text += op_digest(node.op, theory) + describe_numbers(node.args);
    for (const Term term : {node.value, node.type, node.aux_int, node.aux}) text += describe_term(graph, term);
  }
  // A condition may name further ops, by their numbers.
  for (size_t i = 0; i < graph.size(); ++i) {
    const TermNode& node = graph[static_cast<Term>(i)];
    if (node.kind == TermKind::Constant && node.width == 8 * sizeof(Op) && node.immediate < theory.ops.size()) {
      text += op_digest(static_cast<Op>(node.immediate), theory);
    }
  }
  return text;
}

std::string ProofCache::key(const Rule& rule, const Theory& theory, std::span<const Cover> covers) {
  const Conventions& conventions = theory.conventions;
  std::string text = fmt::format("{}\n{} {} {} {} {} {} {} {} {}\n", versions_, static_cast<int>(conventions.values),
                                 conventions.decomposed, conventions.lowering, conventions.go, conventions.whole_bools,
                                 conventions.reloads_with_zeros, conventions.wide_floats, conventions.locals_at_sp,
                                 conventions.used_bits);
  for (const Op op : theory.ops.find(flags_comparison)) text += op_digest(op, theory);
  text += describe_machines(theory) + describe(rule, theory);
  for (const Cover& cover : covers) text += describe(*cover.rule, theory) + describe_numbers(cover.nodes);
  return digest(text);
}

std::optional<Examination> ProofCache::find(const std::string& key) const {
  std::ifstream file(path(key));
  std::string check, body;
  if (!std::getline(file, check) || !std::getline(file, body) || check != digest(key + body)) return std::nullopt;
  const auto entry = nlohmann::json::parse(body);
  auto examination = entry["examination"].get<Examination>();
  const bool had_as_much = entry["timeout"] >= options_.timeout && entry["megabytes"] >= options_.megabytes;
  if (examination.proof.timed_out && !had_as_much) return std::nullopt;
  return examination;
}

void ProofCache::store(const std::string& key, const Examination& examination) const {
  const nlohmann::json entry{
      {"examination", examination}, {"timeout", options_.timeout}, {"megabytes", options_.megabytes}};
  const std::string body = entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  try {
    write_file(path(key), fmt::format("{}\n{}\n", digest(key + body), body));
  } catch (const InputError&) {
    return;  // The verdict stands without the cache.
  }
}

}  // namespace assay
