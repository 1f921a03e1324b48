// Finds the files of a Go tree, and joins its op lists to Assay's meanings.
#include "oracle/gotree/go_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "oracle/gotree/go_version.h"
#include "oracle/gotree/op_list.h"
#include "oracle/gotree/runtime_calls.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view generic = "generic";

std::vector<std::string> file_names(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename().string());
  }
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  std::ranges::sort(names);
  return names;
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

GoVersion readable_version(const std::string& goroot) {
  GoVersion version = read_go_version(goroot);
  if (version.release < GoTree::oldest_release || version.release > GoTree::newest_release) {
    throw InputError({version.file, 1, 1}, fmt::format("this is {}, but Assay reads Go 1.{} to 1.{}", version.name,
                                                       GoTree::oldest_release, GoTree::newest_release));
  }
  return version;
}

// The ops of one machine, or the generic ones alone, as the tree lists them.
class MachineDialect final : public Dialect {
 public:
  MachineDialect(std::string_view name, GoMachine description, const MachineDialect* base, const SourceFile& list,
                 std::vector<SourceFile> helpers, std::span<const std::string> machines)
      : machine(std::move(description)),
        table(base != nullptr ? &base->table : &generic_ops(), machine.op_files),
        base_(base),
        helpers_(std::move(helpers)),
        machines_(machines),
        hosts_(machine.host_files) {
    if (base != nullptr) {
      prefix_ = name;
      hosts_.insert(hosts_.begin(), base->hosts_.begin(), base->hosts_.end());
    }
    for (ListedOp& op : read_op_list(list)) {
      std::string key = op.name;
      listed_.emplace(std::move(key), std::move(op));
    }
  }

  const RuleReader& reader() { return reader_ ? *reader_ : reader_.emplace(table, *this); }

  std::span<const SourceFile> helper_files() const override { return helpers_; }
  std::span<const SourceFile> host_files() const override { return hosts_; }

  Found find_op(std::string_view name, size_t count) const override {
    bool is_listed = false;
    for (const MachineDialect* owner : {this, base_}) {
      if (owner == nullptr) continue;
      const auto [first, last] = owner->listed_.equal_range(name);
      for (auto entry = first; entry != last; ++entry) {
        const ListedOp& op = entry->second;
        const auto listed = static_cast<size_t>(op.argument_count);
        if (count == any_count ? !op.is_block
                               : op.argument_count < 0 || (op.is_block ? count >= listed : count == listed)) {
          return meaning_of(op, *owner);
        }
        is_listed = true;
      }
    }
    return {.missing = is_listed ? fmt::format("the op {} with {} arguments", name, count)
                                 : fmt::format("the op {}, which the tree does not list", name)};
  }

  std::optional<uint16_t> op_number(std::string_view constant) const override {
    const std::string_view name = constant.substr(2);
    bool exists = std::ranges::any_of(machines_, [&](const std::string& other) { return name.starts_with(other); });
    size_t first_number = table.size();
    for (const MachineDialect* owner : {this, base_}) {
      if (owner == nullptr || !name.starts_with(owner->prefix_)) continue;
      const auto [first, last] = owner->listed_.equal_range(name.substr(owner->prefix_.size()));
      for (auto entry = first; entry != last; ++entry) {
        if (entry->second.is_block) continue;
        if (const Found found = meaning_of(entry->second, *owner); found.missing.empty())
          return static_cast<uint16_t>(found.op);
        exists = true;
        if (owner->base_ != nullptr) first_number = first_op_without_meaning;
      }
    }
    if (!exists) return std::nullopt;
    // An op without a meaning only has to differ from every other.
    return unknown_numbers_.emplace(name, first_number + unknown_numbers_.size()).first->second;
  }

  const GoMachine machine;
  const OpTable table;

 private:
  // Of the table's ops of that name, the last that fits. A machine may give a generic op a meaning of its own.
  Found meaning_of(const ListedOp& listed, const MachineDialect& owner) const {
    const size_t first_own = owner.base_ != nullptr ? base_->table.size() : 0;
    const std::span<const Op> namesakes = table.find(listed.name);
    std::string difference;
    for (auto op = namesakes.rbegin(); op != namesakes.rend() && static_cast<size_t>(*op) >= first_own; ++op) {
      difference = listed.difference_from(table[*op]);
      if (difference.empty()) return {*op, "", listed.default_type, listed.aux_int_type()};
    }
    return {.missing = difference.empty()
                           ? fmt::format("the op {}{}, which has no meaning yet", owner.prefix_, listed.name)
                           : fmt::format("the op {}{}, which in this tree {}", owner.prefix_, listed.name, difference)};
  }

  const MachineDialect* base_;
  std::vector<SourceFile> helpers_;
  std::span<const std::string> machines_;
  std::vector<SourceFile> hosts_;
  std::string prefix_;
  std::multimap<std::string, ListedOp, std::less<>> listed_;
  mutable std::map<std::string, uint16_t> unknown_numbers_;
  std::optional<RuleReader> reader_;
};

}  // namespace

struct GoTree::State {
  // The longest machine name in the set's: ARM64 for ARM64latelower.
  std::string_view machine_of(std::string_view set) const {
    if (std::ranges::find(sets, set) == sets.end()) {
      std::string all;
      for (const std::string& name : sets) all += (all.empty() ? "" : ", ") + name;
      throw InputError(fmt::format("{} has no rule set `{}`; it has {}", version.name, set, all));
    }
    std::string_view longest;
    for (const std::string& machine : machines) {
      if (set.find(machine) != std::string_view::npos && machine.size() > longest.size()) longest = machine;
    }
    return longest.empty() ? generic : longest;
  }

  // Every file of the package that is neither generated nor a test.
  void read_helpers() {
    for (const std::string& name : file_names(package)) {
      const bool generated = name == "opGen.go" || std::ranges::any_of(sets, [&](const std::string& set) {
                               return name == "rewrite" + set + ".go";
                             });
      if (!name.ends_with(".go") || name.ends_with("_test.go") || name.starts_with('.') || generated) continue;
      helpers.push_back(store.read((package / name).string()));
    }
  }

  MachineDialect& dialect(std::string_view machine) {
    if (const auto known = dialects.find(machine); known != dialects.end()) return known->second;
    if (helpers.empty()) read_helpers();
    const MachineDialect* base = machine == generic ? nullptr : &dialect(generic);
    const SourceFile list = store.read((rules / fmt::format("{}Ops.go", machine)).string());
    GoMachine description = describe_go_machine(machine, version.release);
    std::vector<SourceFile> all_helpers = helpers;
    for (const std::string_view path : description.helper_paths)
      all_helpers.push_back(store.read((root / path).string()));
    return dialects
        .try_emplace(std::string(machine), machine, std::move(description), base, list, std::move(all_helpers),
                     machines)
        .first->second;
  }

  SourceStore& store;
  GoVersion version;
  fs::path root;
  fs::path package;
  fs::path rules;
  std::vector<std::string> sets;
  std::vector<std::string> machines;
  std::vector<SourceFile> helpers;
  std::map<std::string, MachineDialect, std::less<>> dialects;
};

GoTree::GoTree(const std::string& goroot, SourceStore& store)
    : state_(new State{store, readable_version(goroot), goroot}) {
  State& state = *state_;
  state.package = fs::path(goroot) / "src/cmd/compile/internal/ssa";
  state.rules = state.package / (is_folder(state.package / "_gen") ? "_gen" : "gen");
  if (!is_folder(state.rules)) {
    throw InputError(fmt::format("{} is not a whole Go tree: it has no src/cmd/compile/internal/ssa/_gen", goroot));
  }
  for (const std::string& name : file_names(state.rules)) {
    if (name.starts_with('.')) continue;
    if (name.ends_with(".rules")) state.sets.push_back(name.substr(0, name.rfind(".rules")));
    // The generic passes' lists, such as decOps.go, are the ones whose names start in lower case.
    const bool is_machine = name.ends_with("Ops.go") && (name[0] < 'a' || name[0] > 'z');
    if (is_machine) state.machines.push_back(name.substr(0, name.rfind("Ops.go")));
  }
  std::ranges::sort(state.sets);
}

GoTree::~GoTree() = default;

std::string_view GoTree::version() const { return state_->version.name; }
int GoTree::release() const { return state_->version.release; }
const std::vector<std::string>& GoTree::sets() const { return state_->sets; }
bool GoTree::is_generic(std::string_view set) const { return state_->machine_of(set) == generic; }
const OpTable& GoTree::ops(std::string_view set) { return state_->dialect(state_->machine_of(set)).table; }
const GoMachine& GoTree::machine(std::string_view set) { return state_->dialect(state_->machine_of(set)).machine; }
const Dialect& GoTree::dialect(std::string_view set) { return state_->dialect(state_->machine_of(set)); }

std::vector<Rule> GoTree::read(std::string_view set) {
  state_->machine_of(set);  // An unknown set is a better message than a missing file.
  return read(set, state_->store.read((state_->rules / fmt::format("{}.rules", set)).string()));
}

std::vector<Rule> GoTree::read(std::string_view set, const SourceFile& draft) {
  MachineDialect& dialect = state_->dialect(state_->machine_of(set));
  std::vector<Rule> rules = dialect.reader().read(draft);
  identify_runtime_calls(dialect.table, rules);
  return rules;
}

}  // namespace assay
