// Which rule files there are, and loading them for a target.
#include "backend/rewrite/rule_book.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "backend/rewrite/rule_index.h"
#include "backend/source/embedded.h"
#include "backend/target/target.h"

namespace assay {
namespace {

struct RuleFolder {
  bool is_the_targets;
  std::string_view prefix;
  RuleSet set;
  bool optional;
};

// Within a set, earlier rules are tried first.
constexpr RuleFolder rule_folders[] = {
    {false, "word/", RuleSet::WordSize, false},
    {false, "generic/", RuleSet::Generic, true},
    {false, "division/", RuleSet::Division, true},
    {false, "decompose/", RuleSet::Decompose, false},
    {false, "decompose64/", RuleSet::Decompose64, false},
    {true, "peephole", RuleSet::Lower, true},
    {true, "lower", RuleSet::Lower, false},
    {false, "expand/", RuleSet::Lower, false},
    {true, "late", RuleSet::Late, true},
};

bool is_copy_of(const SourceFile& user, const SourceFile& builtin) {
  return user.name == builtin.name || user.name.ends_with("/" + std::string(builtin.name));
}

std::vector<RuleFile> rule_files(std::span<const Target* const> targets, std::span<const SourceFile> user_rules) {
  std::vector<RuleFile> files;
  for (const SourceFile& user : user_rules) {
    const auto is_original = [&](const SourceFile& builtin) { return is_copy_of(user, builtin); };
    if (std::ranges::none_of(backend_files("backend/", ".rules"), is_original))
      files.push_back({user, RuleSet::Generic, nullptr, true, true});
  }
  for (const RuleFolder& folder : rule_folders) {
    const auto add = [&](const std::string& parent, const Target* target) {
      for (const SourceFile& file : backend_files(parent + std::string(folder.prefix), ".rules")) {
        files.push_back({file, folder.set, target, folder.optional});
        for (const SourceFile& user : user_rules) {
          if (!is_copy_of(user, file)) continue;
          if (files.back().replaced) throw InputError("two files replace " + std::string(file.name));
          files.back().replaced = std::exchange(files.back().source, user);
        }
      }
    };
    if (!folder.is_the_targets) {
      add("backend/rules/", nullptr);
      continue;
    }
    for (const Target* target : targets) add("backend/target/" + std::string(target->name()) + "/", target);
  }
  return files;
}

// A built-in file that names only generic ops is read once, whatever the number of targets.
class SharedRules {
 public:
  SharedRules() {
    for (const SourceFile& file : backend_files("backend/rules/", ".rules")) files_[file.name];
  }

  std::span<const Rule> of(const SourceFile& file) const {
    return files_.at(file.name).get([&] { return std::make_unique<std::vector<Rule>>(reader_.read(file)); });
  }

 private:
  RuleReader reader_{generic_ops()};
  std::map<std::string_view, Once<std::vector<Rule>>> files_;
};

}  // namespace

std::vector<RuleFile> builtin_rule_files() { return all_rule_files({}); }

std::vector<RuleFile> all_rule_files(std::span<const SourceFile> user_rules) {
  std::vector<const Target*> targets;
  for (const std::string_view name : target_names()) targets.push_back(&find_target(name));
  return rule_files(targets, user_rules);
}

RuleReader make_rule_reader(const Target* target) {
  if (target == nullptr) return RuleReader(generic_ops());
  std::string arch(target->name());
  for (char& c : arch) c = static_cast<char>(std::toupper(c));
  return RuleReader(*target->ops, arch);
}

RuleIndex::RuleIndex(const Target& target, std::span<const SourceFile> user_rules)
    : ops_(*target.ops), machine_(target.machine), folder_(target.machine) {
  if (ops_.size() > size_t{1} << Candidate::op_bits) throw InputError("the target has too many ops for the rewriter");
  static const SharedRules shared;
  const RuleReader reader = make_rule_reader(&target);
  for (const RuleFile& file : rule_files(std::array{&target}, user_rules)) {
    if (file.is_added) {
      add(own_rules_.emplace_back(make_rule_reader(nullptr).read(file.source)), file.set, file.optional);
      user_count_ = rules_.size();
      continue;
    }
    if (file.set == RuleSet::Decompose64 && machine_.word_size != 4) continue;
    const bool is_shared = file.target == nullptr && !file.replaced;
    add(is_shared ? shared.of(file.source) : own_rules_.emplace_back(reader.read(file.source)), file.set,
        file.optional);
  }
  for (uint32_t number = 0; number < user_count_; ++number) add_to_group(groups_[user_group], number);
  // What the engine cannot run is reported now, not in the middle of a job.
  for (size_t number = 0; number < user_count_; ++number) candidates(*groups_[user_group], rule(number).match[0].op);
}

const CandidateList& RuleIndex::candidates(const RuleTable& group, Op root) const {
  return group.candidates[static_cast<size_t>(root)].get([&] {
    const std::vector<uint32_t>& numbers = group.rules[static_cast<size_t>(root)];
    auto list = std::make_unique<CandidateList>(numbers.size());
    for (const uint32_t number : numbers) {
      list->add(rule(number), {number, optional_[number], number >= user_count_}, ops_, machine_);
    }
    return list;
  });
}

void RuleIndex::add(std::span<const Rule> rules, RuleSet set, bool is_optional) {
  for (const Rule& rule : rules) {
    if (!rule.unsupported.empty())
      throw InputError(rule.position, "this rule uses something unknown or unsupported: " + rule.unsupported);
    if (rule.match[0].op == Op::Invalid || rule.match[0].op == Op::Copy) {
      throw InputError(rule.position, "this rule cannot run: a match must start with an op other than Copy");
    }
    rules_.push_back(&rule);
    optional_.push_back(is_optional);
    add_to_group(groups_[static_cast<size_t>(set)], rules_.size() - 1);
  }
}

void RuleIndex::add_to_group(std::unique_ptr<RuleTable>& group, uint32_t number) const {
  if (!group) group = std::make_unique<RuleTable>(ops_.size());
  const Op root = rule(number).match[0].op;
  group->rules[static_cast<size_t>(root)].push_back(number);
  group->roots[static_cast<size_t>(root)] =
      ops_[root].aux == AuxKind::Type ? RuleTable::Root::HasTypeAux : RuleTable::Root::Plain;
}

RuleBook::RuleBook(const Target& target, std::span<const SourceFile> user_rules)
    : index_(std::make_unique<RuleIndex>(target, user_rules)) {}
RuleBook::~RuleBook() = default;

size_t RuleBook::size() const { return index_->size(); }
size_t RuleBook::added_count() const { return index_->user_count(); }
const Rule& RuleBook::rule(size_t number) const { return index_->rule(number); }
bool RuleBook::is_optional(size_t number) const { return index_->is_optional(number); }

}  // namespace assay
