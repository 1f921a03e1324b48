// Declares a function's variables, gives its loops their clauses, drops checks that Go makes anyway, and prints it.
#include "fuzz/go/statement_tree.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace assay {
namespace {

using Kind = GoStatement::Kind;

// Whether the statement always evaluates `checked`, such as *p or s[i], before it has any effect.
bool makes_check(const GoStatement& statement, const std::string& checked) {
  if (statement.kind == Kind::For || statement.kind == Kind::Label) return false;
  std::string code = " " + statement.text;
  for (const std::string& target : statement.targets) code += " " + target;
  for (const GoExpression& value : statement.values) code += " " + value.text;
  code += ' ';
  // Go need not evaluate what follows && and ||, and a string is not code.
  if (code.find("&& ") != std::string::npos || code.find_first_of("|\"") != std::string::npos) return false;
  // In a parallel assignment, one store may happen before the next one's check.
  if (statement.targets.size() > 1) return false;
  const auto holds = [&](const std::string& part, bool open_ended) {
    for (size_t at = code.find(part); at != std::string::npos; at = code.find(part, at + 1)) {
      const char before = code[at - 1], after = code[at + part.size()];
      const bool starts = before == ' ' || before == '(' || before == '&' || before == '{';
      if (starts && (open_ended || after == ' ' || after == ')' || after == ',' || after == '}')) return true;
    }
    return false;
  };
  if (!checked.starts_with('*')) return holds(checked, true);
  return holds(checked, false) || holds(checked.substr(1) + ".F", true);
}

void drop_repeated_checks(GoStatements& list) {
  GoStatements kept;
  for (GoStatement& statement : list) {
    if (!kept.empty() && kept.back().kind == Kind::Check && statement.kind != Kind::Check &&
        makes_check(statement, kept.back().text))
      kept.pop_back();
    drop_repeated_checks(statement.body);
    drop_repeated_checks(statement.otherwise);
    kept.push_back(std::move(statement));
  }
  list = std::move(kept);
}

bool may_continue(const GoStatements& list) {
  return std::ranges::any_of(list, [](const GoStatement& statement) {
    return (statement.kind == Kind::Leave && statement.text.starts_with("continue")) || may_continue(statement.body) ||
           may_continue(statement.otherwise);
  });
}

class BodyPrinter {
 public:
  explicit BodyPrinter(const absl::flat_hash_map<std::string, GoVariable>& variables) {
    for (const auto& [name, variable] : variables) variables_[name].variable = &variable;
  }

  std::string print(GoStatements& body) {
    drop_repeated_checks(body);
    survey(body);
    declare(body);
    std::map<std::string, std::vector<std::string>> by_type;
    for (const auto& [name, state] : variables_) {
      if (state.is_read && !state.is_declared) by_type[state.variable->type].push_back(name);
    }
    for (auto& [type, names] : by_type) {
      std::ranges::sort(names);
      text_ += fmt::format("\tvar {} {}\n", absl::StrJoin(names, ", "), type);
    }
    print(body, 1);
    return std::move(text_);
  }

 private:
  // Places count through the text: each statement has one for what it reads, and the next for what it assigns.
  struct State {
    const GoVariable* variable = nullptr;
    size_t first = 0, last = 0;
    bool is_read = false, is_declared = false;
  };
  struct Extent {
    size_t start, end;
  };

  State* find(std::string_view name) {
    const auto found = variables_.find(absl::string_view(name.data(), name.size()));
    return found != variables_.end() ? &found->second : nullptr;
  }

  void mention(State& state) {
    if (state.first == 0) state.first = place_;
    state.last = place_;
  }

  void read(std::string_view code) {
    for_each_identifier(code, [&](std::string_view name) {
      if (State* state = find(name)) {
        state->is_read = true;
        mention(*state);
      }
    });
  }

  void survey(const GoStatements& list) {
    for (const GoStatement& statement : list) {
      const size_t start = ++place_;
      if (statement.kind == Kind::Goto) first_gotos_.try_emplace(statement.text, place_);
      read(statement.text);
      for (const GoExpression& value : statement.values) read(value.text);
      for (const std::string& target : statement.targets) {
        if (find(target) == nullptr) read(target);
      }
      ++place_;
      for (const std::string& target : statement.targets) {
        if (State* state = find(target)) mention(*state);
      }
      survey(statement.body);
      survey(statement.otherwise);
      extents_[&statement] = {start, place_};
    }
  }

  // Whether nothing before the statement, or after `end`, mentions the variables that it assigns.
  bool may_declare(const GoStatement& statement, size_t end) {
    const size_t place = extents_[&statement].start + 1;
    bool any = false;
    for (const std::string& target : statement.targets) {
      if (target == "_") continue;
      const State* state = find(target);
      if (state == nullptr || state->variable->lives_throughout || state->first != place || state->last > end)
        return false;
      any = true;
    }
    return any;
  }

  void declare(GoStatements& list) {
    if (list.empty()) return;
    const size_t end = extents_[&list.back()].end;
    size_t first_jump = SIZE_MAX;  // To a later label of this list. It may not pass over a declaration.
    for (size_t i = list.size(); i-- != 0;) {
      GoStatement& statement = list[i];
      const auto jump = first_gotos_.find(statement.text);
      if (statement.kind == Kind::Label && jump != first_gotos_.end()) first_jump = std::min(first_jump, jump->second);
      for (std::string& target : statement.targets) {
        if (const State* state = find(target); state != nullptr && !state->is_read) target = "_";
      }
      statement.declares = first_jump > extents_[&statement].start && may_declare(statement, end);
      for (const std::string& target : statement.targets) {
        if (statement.declares && target != "_") find(target)->is_declared = true;
      }
      declare(statement.body);
      declare(statement.otherwise);
    }
  }

  // Whether the assignment at the end of a loop's body can be its last clause, and the one before the loop its first.
  bool has_clauses(const GoStatement& before, const GoStatement& loop) {
    if (before.kind != Kind::Assign || loop.kind != Kind::For || loop.body.empty()) return false;
    const GoStatement& step = loop.body.back();
    if (step.kind != Kind::Assign || step.declares || may_continue(loop.body)) return false;
    if (before.declares && !may_declare(before, extents_[&loop].end)) return false;
    bool sees_all = std::ranges::count(before.targets, step.targets[0]) != 0;
    const auto look = [&](std::string_view name) {
      const State* state = find(name);
      sees_all &= state == nullptr || !state->is_declared || state->first < extents_[&loop].start;
    };
    for (const std::string& target : step.targets) for_each_identifier(target, look);
    for (const GoExpression& value : step.values) for_each_identifier(value.text, look);
    // A composite literal would need parentheses there.
    return sees_all && (assignment(before) + assignment(step)).find('{') == std::string::npos;
  }

  static std::string assignment(const GoStatement& statement) {
    const std::string targets = absl::StrJoin(statement.targets, ", ");
    const GoExpression& first = statement.values[0];
    const bool updates = statement.values.size() == 1 && first.precedence > go_precedence("==") &&
                         first.left_size == targets.size() && first.text.starts_with(targets);
    if (updates) {
      const std::string rest = first.text.substr(first.left_size);  // " + 1"
      if (rest == " + 1" || rest == " - 1") return targets + rest[1] + rest[1];
      const size_t gap = rest.find(' ', 1);
      return targets + rest.substr(0, gap) + "=" + rest.substr(gap);
    }
    std::string values;
    for (size_t i = 0; i < statement.values.size(); ++i) {
      const bool has_type = !statement.declares && statement.targets[i] != "_";
      values += (i == 0 ? "" : ", ") + (has_type ? statement.values[i].assigned() : statement.values[i].text);
    }
    return targets + (statement.declares ? " := " : " = ") + values;
  }

  void line(size_t depth, std::string_view code) { text_.append(depth, '\t').append(code) += '\n'; }

  void print_if(const GoStatement& statement, size_t depth, std::string_view lead) {
    line(depth, fmt::format("{}if {} {{", lead, statement.text));
    print(statement.body, depth + 1);
    if (statement.otherwise.size() == 1 && statement.otherwise[0].kind == Kind::If)
      return print_if(statement.otherwise[0], depth, "} else ");
    if (!statement.otherwise.empty()) line(depth, "} else {");
    print(statement.otherwise, depth + 1);
    line(depth, "}");
  }

  void print_nested(const std::string& head, std::span<const GoStatement> body, size_t depth, size_t indent) {
    line(depth, head + "{");
    print(body, depth + indent);
    line(depth, "}");
  }

  void print(std::span<const GoStatement> list, size_t depth) {
    for (size_t i = 0; i < list.size(); ++i) {
      const GoStatement& statement = list[i];
      if (i + 1 < list.size() && has_clauses(statement, list[i + 1])) {
        const GoStatement& loop = list[++i];
        print_nested(fmt::format("for {}; {}; {} ", assignment(statement), loop.text, assignment(loop.body.back())),
                     std::span(loop.body).first(loop.body.size() - 1), depth, 1);
        continue;
      }
      switch (statement.kind) {
        case Kind::Assign: line(depth, assignment(statement)); break;
        case Kind::Effect:
        case Kind::Leave: line(depth, statement.text); break;
        case Kind::Check: line(depth, "_ = " + statement.text); break;
        case Kind::Goto: line(depth, "goto " + statement.text); break;
        case Kind::Label: line(depth - 1, statement.text + ":"); break;
        case Kind::If: print_if(statement, depth, ""); break;
        case Kind::For:
          print_nested(statement.text.empty() ? "for " : "for " + statement.text + " ", statement.body, depth, 1);
          break;
        case Kind::Switch: print_nested("switch " + statement.text + " ", statement.body, depth, 0); break;
        case Kind::Case:
          line(depth, statement.text + ":");
          print(statement.body, depth + 1);
          break;
      }
    }
  }

  absl::flat_hash_map<std::string, State> variables_;
  absl::flat_hash_map<std::string, size_t> first_gotos_;  // By label.
  absl::flat_hash_map<const GoStatement*, Extent> extents_;
  size_t place_ = 0;
  std::string text_;
};

}  // namespace

bool falls_through(const GoStatements& statements) {
  if (statements.empty()) return true;
  const GoStatement& last = statements.back();
  if (last.kind == Kind::If) return falls_through(last.body) || falls_through(last.otherwise);
  return last.kind != Kind::Leave && last.kind != Kind::Goto;
}

std::string print_body(GoStatements body, const absl::flat_hash_map<std::string, GoVariable>& variables) {
  return BodyPrinter(variables).print(body);
}

}  // namespace assay
