// Turns a function's graph into nested statements, along its dominator tree.
//
// A block with one way in is written where that edge is. Any other follows the statement that its dominator ends with,
// and a loop's exit follows the loop. So every edge leads to a block of an enclosing scope, where a goto may go.
#include "fuzz/go/function_writer.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "fuzz/go/value_writer.h"

namespace assay {
namespace {

using Kind = GoStatement::Kind;

constexpr size_t max_nesting = 100;  // A function that would be deeper is one list of labels and gotos.

GoExpression negated(const GoExpression& condition) {
  if (condition.precedence == GoExpression::unary && condition.text.starts_with('!'))
    return {condition.text.substr(1), types::bool_};
  return go_unary('!', condition);
}

struct Node;

struct Exit {
  Node* to;
  GoStatements moves;  // The assignment of the phis, if there is any to make.

  bool is_like(const Exit& other) const {
    if (to != other.to || moves.size() != other.moves.size()) return false;
    return moves.empty() ||
           (moves[0].targets == other.moves[0].targets &&
            std::ranges::equal(moves[0].values, other.moves[0].values, {}, &GoExpression::text, &GoExpression::text));
  }
};

// A block, with those that became part of its condition.
struct Node {
  const Block* block = nullptr;
  GoStatements statements;
  GoExpression control;
  std::vector<Exit> exits;
  Node* absorbed_by = nullptr;
  uint32_t ways_in = 0;  // Without a loop's back edges.
  size_t weight = 0;     // About how many lines it and what it dominates take.
  bool is_header = false, is_follower = false, has_continue = false;
  std::vector<Node*> followers, loop_followers;  // In reverse order.
};

class FunctionWriter {
 public:
  FunctionWriter(const Function& f, GoNames& names, bool nests)
      : f_(f), names_(names), nests_(nests), plan_(f), values_(f, plan_, names), nodes_(f.block_limit()) {}

  // Returns false, having written nothing, if the statements nest too deeply.
  bool write(std::string& out) {
    for (const Block* block : f_.postorder()) fill(*block);
    for (const Block* block : f_.postorder()) join_conditions(nodes_[block->id]);
    for (const Block* block : f_.postorder()) place(nodes_[block->id]);
    GoStatements body = values_.constant_assignments();
    write_list({&nodes_[f_.entry()->id]}, nullptr, body);
    if (too_deep_) return false;
    drop_unused_labels(body);
    if (!body.empty() && body.back().kind == Kind::Leave && body.back().text == "return") body.pop_back();

    std::string parameters, results;
    for (size_t i = 0; i < f_.stack_symbol_count(); ++i) {
      const Symbol* symbol = f_.stack_symbol(i);
      if (symbol->kind == SymbolKind::Parameter) {
        parameters += fmt::format("{}{} {}", i == 0 ? "" : ", ", names_.symbol(symbol), names_.type(symbol->type));
      } else {
        values_.variables()[names_.symbol(symbol)] = {names_.type(symbol->type), true};
      }
    }
    for (const Field& result : f_.signature()->results)
      results += (results.empty() ? "" : ", ") + names_.type(result.type);
    if (!results.empty()) results = f_.signature()->results.size() == 1 ? results + " " : "(" + results + ") ";
    out += fmt::format("\n//go:noinline\nfunc {}({}) {}{{\n{}}}\n", names_.symbol(f_.symbol), parameters, results,
                       print_body(std::move(body), values_.variables()));
    return true;
  }

 private:
  // What a break or a continue would leave.
  struct Enclosure {
    Node* header;  // Null for a switch.
    const Node* next;
  };

  const Loop* loop_of(const Block* block) const {
    return nests_ && !f_.loops().irreducible() ? f_.loops().loop_of(block) : nullptr;
  }
  bool is_back_edge(const Block* from, const Block* to) const {
    return loop_of(to) != nullptr && loop_of(to)->header == to && loop_of(to)->contains(loop_of(from));
  }

  void fill(const Block& block) {
    Node& node = nodes_[block.id];
    node.block = &block;
    node.is_header = loop_of(&block) != nullptr && loop_of(&block)->header == &block;
    for (const Value* v : plan_.order(block)) values_.write(v, node.statements);
    size_t exits = block.successors.size();
    if (const ValuePlan::Element* checked = plan_.element_checked_by(block)) {
      node.statements.push_back({Kind::Check, values_.element(*checked).text});
      exits = 1;
    } else if (block.kind() == Op::If) {
      node.control = values_.read(block.control(), types::bool_);
    } else if (block.kind() == Op::First) {
      node.control = {"true", types::bool_};
    } else if (block.kind() == Op::JumpTable) {
      node.control = values_.operand(block.control(), block.control()->type);
    } else if (block.kind() == Op::Ret) {
      std::string text = "return";
      const std::span<const Field> results = f_.signature()->results;
      for (size_t i = 0; i < results.size(); ++i)
        text += (i == 0 ? " " : ", ") + values_.read(returned_by(block)->arg(i), results[i].type).assigned();
      node.statements.push_back({Kind::Leave, text});
    } else if (block.kind() == Op::Exit && falls_through(node.statements)) {
      node.statements.push_back({Kind::Leave, "panic(\"unreachable\")"});
    }
    for (size_t i = 0; i < exits; ++i) {
      const auto [to, index] = block.successors[i];
      node.exits.push_back({&nodes_[to->id], phi_moves(*to, index)});
      nodes_[to->id].ways_in += !is_back_edge(&block, to);
    }
  }

  GoStatements phi_moves(const Block& to, size_t index) {
    GoStatement move;
    for (const Value* phi : to.values) {
      if (phi->op != Op::Phi || phi->type->is_memory() || phi->arg(index) == phi) continue;
      move.targets.push_back(values_.variable(phi));
      move.values.push_back(values_.read(phi->arg(index), phi->type));
    }
    return move.targets.empty() ? GoStatements() : GoStatements{std::move(move)};
  }

  static bool is_test(const Node& node) { return node.exits.size() == 2 && node.block->kind() == Op::If; }

  // A test that only leads to another, with which it shares its other exit, is the left side of && or ||.
  void join_conditions(Node& node) {
    for (size_t side = 0; nests_ && is_test(node) && side < 2; ++side) {
      Node& second = *node.exits[side].to;
      const Exit& shared = node.exits[1 - side];
      if (!is_test(second) || second.ways_in != 1 || second.is_header || !second.statements.empty() ||
          !node.exits[side].moves.empty() || second.control.text.size() > 200)
        continue;
      const bool straight = shared.is_like(second.exits[1 - side]);
      if (!straight && !shared.is_like(second.exits[side])) continue;
      shared.to->ways_in -= !is_back_edge(second.block, shared.to->block);
      node.control =
          go_binary(node.control, side == 0 ? "&&" : "||", straight ? second.control : negated(second.control));
      node.exits[side] = std::move(second.exits[straight ? side : 1 - side]);
      second.absorbed_by = &node;
      return join_conditions(node);
    }
  }

  void place(Node& node) {
    if (node.block == f_.entry() || node.absorbed_by != nullptr || node.ways_in == 0) return;
    Node* above = &nodes_[(nests_ ? f_.dominators().parent(node.block) : f_.entry())->id];
    while (above->absorbed_by != nullptr) above = above->absorbed_by;
    node.weight += 1 + node.statements.size();
    above->weight += node.weight;

    const Loop* left = nullptr;  // The outermost loop that is left on the way here.
    for (const Loop* loop = loop_of(above->block); loop != nullptr && !loop->contains(loop_of(node.block));
         loop = loop->outer)
      left = loop;
    if (left != nullptr && node.ways_in == 1) {
      // The exit of a loop's own test follows it. One from its body stays there, as what leads to a break or a return.
      const auto repeats = [&](const Exit& exit) { return exit.to->block == left->header; };
      const bool is_own = above->block == left->header || std::ranges::any_of(above->exits, repeats);
      if (!is_own || node.block->kind() == Op::Exit) return;
    } else if (node.ways_in == 1 && nests_) {
      return;
    }
    node.is_follower = true;
    (left != nullptr ? nodes_[left->header->id].loop_followers : above->followers).push_back(&node);
  }

  // Writes the nodes from the last to the first. `next` is where control goes from the end of the list.
  void write_list(std::vector<Node*> pending, const Node* next, GoStatements& list, bool in_header = false) {
    too_deep_ |= ++depth_ > max_nesting;
    for (; !pending.empty() && !too_deep_; in_header = false) {
      Node& node = *pending.back();
      pending.pop_back();
      const auto following = [&] { return pending.empty() ? next : pending.back(); };
      if (!in_header) list.push_back({Kind::Label, label(node)});
      if (node.is_header && !in_header) {
        pending.insert(pending.end(), node.loop_followers.begin(), node.loop_followers.end());
        write_loop(node, following(), list);
        continue;
      }
      pending.insert(pending.end(), node.followers.begin(), node.followers.end());
      std::ranges::move(node.statements, std::back_inserter(list));
      Exit* onward = node.exits.size() == 1 ? node.exits.data() : nullptr;
      if (node.block->kind() == Op::JumpTable && onward == nullptr) {
        write_switch(node, following(), list);
      } else if (node.exits.size() == 2) {
        onward = write_if(node, following(), list);
      }
      if (onward == nullptr) continue;
      if (Node* inner = take(*onward, following(), list)) pending.push_back(inner);
    }
    --depth_;
  }

  static std::string label(const Node& node) { return fmt::format("b{}", node.block->label); }

  bool is_enclosing(const Node* header) const {
    return std::ranges::count(enclosures_, header, &Enclosure::header) != 0;
  }
  bool is_written_here(const Exit& exit) const { return !exit.to->is_follower && !is_enclosing(exit.to); }

  // Returns the exit's node if it is to be written next, and otherwise gets there.
  Node* take(Exit& exit, const Node* next, GoStatements& list) {
    std::ranges::move(exit.moves, std::back_inserter(list));
    if (is_written_here(exit)) return exit.to;
    if (exit.to == next) return nullptr;
    if (is_enclosing(exit.to)) {
      const auto innermost = std::find_if(enclosures_.rbegin(), enclosures_.rend(),
                                          [](const Enclosure& e) { return e.header != nullptr; });
      exit.to->has_continue |= innermost->header != exit.to;
      list.push_back({Kind::Leave, innermost->header == exit.to ? "continue" : "continue loop" + label(*exit.to)});
    } else if (!enclosures_.empty() && enclosures_.back().next == exit.to) {
      list.push_back({Kind::Leave, "break"});
    } else {
      list.push_back({Kind::Goto, label(*exit.to)});
      used_labels_.insert(list.back().text);
    }
    return nullptr;
  }

  GoStatements arm(Exit& exit, const Node* next) {
    GoStatements list;
    if (Node* inner = take(exit, next, list)) write_list({inner}, next, list);
    drop_unused_labels(list);
    return list;
  }

  // Returns the exit that is left to write after the statement, if the other never gets there.
  Exit* write_if(Node& node, const Node* next, GoStatements& list) {
    std::vector<Exit>& exits = node.exits;
    const auto is_empty = [&](const Exit& exit) { return exit.to == next && exit.moves.empty(); };
    for (size_t side = 2; side-- != 0 && !is_empty(exits[0]) && !is_empty(exits[1]);) {
      // v := a; if c { v = b }. A phi's variable is dead wherever its block does not dominate.
      if (exits[side].to != next || f_.dominators().dominates(next->block, node.block)) continue;
      std::ranges::move(std::exchange(exits[side].moves, {}), std::back_inserter(list));
    }
    const auto weight = [&](const Exit& exit) { return is_written_here(exit) ? exit.to->weight : 0; };
    const bool flips = is_empty(exits[0]) || (!is_empty(exits[1]) && weight(exits[1]) < weight(exits[0]));
    GoStatement statement{Kind::If, (flips ? negated(node.control) : node.control).text};
    statement.body = arm(exits[flips], next);
    const bool leaves = !falls_through(statement.body) || next == nullptr;
    if (!leaves) statement.otherwise = arm(exits[!flips], next);
    if (flips && !statement.otherwise.empty()) {
      statement.text = node.control.text;
      std::swap(statement.body, statement.otherwise);
    }
    if (statement.body.size() == 1 && statement.body[0].text == "break" && statement.otherwise.empty())
      conditions_to_stay_[statement.text] = (flips ? node.control : negated(node.control)).text;
    list.push_back(std::move(statement));
    return leaves ? &exits[!flips] : nullptr;
  }

  void write_switch(Node& node, const Node* next, GoStatements& list) {
    GoStatement statement{Kind::Switch, node.control.text};
    enclosures_.push_back({nullptr, next});
    for (size_t i = 0; i < node.exits.size(); ++i) {
      statement.body.push_back({.kind = Kind::Case,
                                .text = i + 1 == node.exits.size() ? "default" : fmt::format("case {}", i),
                                .body = arm(node.exits[i], next)});
    }
    enclosures_.pop_back();
    list.push_back(std::move(statement));
  }

  void write_loop(Node& header, const Node* next, GoStatements& list) {
    GoStatement loop{Kind::For};
    enclosures_.push_back({&header, next});
    write_list({&header}, &header, loop.body, true);
    enclosures_.pop_back();
    drop_unused_labels(loop.body);
    if (!loop.body.empty() && loop.body[0].kind == Kind::If && loop.body[0].otherwise.empty() &&
        loop.body[0].body.size() == 1 && loop.body[0].body[0].text == "break") {
      loop.text = conditions_to_stay_[loop.body[0].text];
      loop.body.erase(loop.body.begin());
    }
    if (header.has_continue) {
      list.push_back({Kind::Label, "loop" + label(header)});
      used_labels_.insert(list.back().text);
    }
    list.push_back(std::move(loop));
  }

  // Every jump to a label is in the label's own list, or nested in it.
  void drop_unused_labels(GoStatements& list) const {
    std::erase_if(list, [&](const GoStatement& statement) {
      return statement.kind == Kind::Label && !used_labels_.contains(statement.text);
    });
  }

  const Function& f_;
  GoNames& names_;
  const bool nests_;
  ValuePlan plan_;
  ValueWriter values_;
  std::vector<Node> nodes_;  // By block id.
  std::vector<Enclosure> enclosures_;
  absl::flat_hash_set<std::string> used_labels_;
  absl::flat_hash_map<std::string, std::string> conditions_to_stay_;  // The opposites of those that lead to a break.
  size_t depth_ = 0;
  bool too_deep_ = false;
};

}  // namespace

void write_go_function(const Function& f, GoNames& names, std::string& out) {
  if (f.stage != Stage::Source || f.target() != nullptr) {
    throw InputError(
        fmt::format("{}: only a function that is the same on every target can be written in Go", f.symbol->name));
  }
  if (!FunctionWriter(f, names, true).write(out)) FunctionWriter(f, names, false).write(out);
}

}  // namespace assay
