// Joins the tree's op lists and register tables to Assay's meanings.
#include "oracle/godump/go_target.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay {
std::span<const SourceFile> go_dump_files();  // Embedded by the build.
}

namespace assay::godump {
namespace {

// The release from which a machine passes arguments in registers. Its tree may list them earlier.
constexpr std::pair<std::string_view, int> register_releases[] = {{"AMD64", 17},   {"ARM64", 18},   {"PPC64", 18},
                                                                  {"RISCV64", 19}, {"LOONG64", 23}, {"S390X", 26}};

Target target_for(const GoMachine& description, const OpTable& ops, std::string_view goarch) {
  const auto machine = std::ranges::find(description.variants, goarch, &Machine::arch);
  if (machine == description.variants.end()) throw InputError(fmt::format("Assay has no meanings for {}", goarch));
  return {.machine = *machine, .ops = &ops, .abi = {.lay_out_call = GoSignature::lay_out_call}};
}

Convention convention_for(std::string_view machine, int release, const RegisterRules& registers, unsigned word_size) {
  // Below the arguments is room for the link register, if there is one.
  const int64_t words = machine == "AMD64" || machine == "386" ? 0 : machine == "PPC64" ? 4 : 1;
  const bool has_registers = std::ranges::any_of(
      register_releases, [&](const auto& since) { return since.first == machine && since.second <= release; });
  return {has_registers ? registers.integers.size() : 0, has_registers ? registers.floats.size() : 0, words * word_size,
          word_size};
}

}  // namespace

GoTarget::GoTarget(const std::string& goroot, std::string_view machine, std::string_view goarch)
    : tree_(goroot, store_),
      release(tree_.release()),
      description(tree_.machine(machine)),
      dialect(tree_.dialect(machine)),
      ops(&tree_.ops(machine), go_dump_files()),
      target(target_for(description, ops, goarch)),
      meanings(ops, target.machine),
      registers(store_.read(goroot + "/src/cmd/compile/internal/ssa/opGen.go").text, machine),
      convention(convention_for(machine, release, registers, target.machine.word_size)) {}

}  // namespace assay::godump
