// Each location is a variable, and is put into SSA form: a block starts with a phi for each location that it is asked
// for, and those that choose nothing are then removed. Copies, spills and reloads only move a label about.
#include "oracle/godump/locations.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "oracle/godump/brackets.h"

namespace assay::godump {
namespace {

const std::string flags = "flags";

// A slot is written `name+offset[type]`.
std::string place_of(const DumpValue& v) {
  return v.type == flags ? flags : v.location.substr(0, find_outside_brackets(v.location, "["));
}

// Of the members of a tuple, or of a value that is none.
std::vector<std::string> places_of(const DumpValue& v) {
  const std::vector<std::string_view> members = split_outside_brackets(v.type, ',');
  if (members.size() == 1 && !v.location.starts_with('<')) return {place_of(v)};
  std::vector<std::string> places(members.size());
  const std::string_view list = v.location.empty() ? "" : std::string_view(v.location).substr(1, v.location.size() - 2);
  const std::vector<std::string_view> registers = split_outside_brackets(list, ',');
  for (size_t i = 0; i < members.size(); ++i) {
    places[i] = members[i] == flags ? flags : i < registers.size() && registers[i] != "nil" ? registers[i] : "";
  }
  return places;
}

bool is_selector(const DumpValue& v) { return v.op == "Select0" || v.op == "Select1" || v.op == "SelectN"; }
bool is_move(const DumpValue& v) { return v.op == "Copy" || v.op == "StoreReg" || v.op == "LoadReg"; }

class Rebuilder {
 public:
  Rebuilder(const Dump& dump, Scope& scope) : dump_(dump), scope_(scope), rules_(scope.go.registers), result_(dump) {
    dump.for_each_value([&](const DumpValue& v) {
      values_[v.label] = &v;
      is_allocated_ |= !v.location.empty();
      if (!is_selector(v) || v.arguments.size() != 1) return;
      selectors_.try_emplace({v.arguments[0], v.op == "SelectN" ? to_integer(v.number).value_or(0) : v.op == "Select1"},
                             &v);
    });
    for (size_t i = 0; i < dump.blocks.size(); ++i) indices_[dump.blocks[i].label] = i;
    held_.resize(dump.blocks.size());
  }

  Dump rebuild() {
    for (block_ = 0; block_ < dump_.blocks.size(); ++block_) run_block();
    for (size_t i = 0; i < starts_.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
      for (const uint32_t label : dump_.blocks[starts_[i].block].predecessors) {
        const uint32_t arriving = held(indices_[label], starts_[i].place, starts_[i].phi.type);
        starts_[i].phi.arguments.push_back(arriving);
      }
    }
    remove_idle_phis();
    for (const Start& start : starts_) {
      std::vector<DumpValue>& values = result_.blocks[start.block].values;
      if (!same_as_.contains(start.phi.label)) values.insert(values.begin(), start.phi);
    }
    result_.blocks[0].values.insert(result_.blocks[0].values.begin(), constants_.begin(), constants_.end());
    for (DumpBlock& block : result_.blocks) {
      for (DumpValue& v : block.values) resolve_arguments(v);
      resolve_arguments(block.end);
    }
    return std::move(result_);
  }

 private:
  static constexpr uint32_t clobbered = 0;
  struct Start {
    size_t block;
    std::string place;
    DumpValue phi;
  };

  const DumpValue& value(uint32_t label) const {
    if (!values_.contains(label)) throw Objection{fmt::format("v{} is used, and never defined", label)};
    return *values_.at(label);
  }

  const RegisterRules::Demands& demands_of(const DumpValue& v) const {
    static const RegisterRules::Demands none;
    const auto found = rules_.ops.find(v.op);
    return found != rules_.ops.end() ? found->second : none;
  }

  bool is_fixed(const DumpValue& v) const {
    return v.op == "SP" || v.op == "SB" || v.op == "GetG" || demands_of(v).is_fixed;
  }

  // The label of a value that needs no more than the stack pointer, and so is the same wherever it is made again.
  uint32_t constant(DumpValue v) {
    resolve_arguments(v);
    const uint32_t label = std::exchange(v.label, 0);
    for (const DumpValue& known : constants_) {
      v.label = known.label;
      if (v == known) return known.label;
    }
    v.label = label != 0 ? label : next_label_++;
    return constants_.emplace_back(std::move(v)).label;
  }

  // So far, in that block.
  uint32_t held(size_t block, const std::string& place, const std::string& type) {
    const DumpBlock& text = dump_.blocks[block];
    const auto [entry, is_new] = held_[block].try_emplace(place, clobbered);
    if (is_new && !text.predecessors.empty()) entry->second = start_with(block, place, type);
    return entry->second != clobbered ? entry->second : constant({.op = "Clobbered", .type = type});
  }

  uint32_t start_with(size_t block, const std::string& place, const std::string& type) {
    const std::vector<DumpValue>& values = dump_.blocks[block].values;
    const auto written = std::ranges::find_if(values, [&](auto& v) { return v.op == "Phi" && place_of(v) == place; });
    const bool is_new = written == values.end();
    starts_.push_back({block, place, {is_new ? next_label_++ : written->label, "Phi", is_new ? type : written->type}});
    return starts_.back().phi.label;
  }

  DumpValue reading(const DumpValue& v) {
    DumpValue made{v.label, v.op, v.type, v.number, v.symbol, v.arguments};
    for (uint32_t& label : made.arguments) {
      const DumpValue& used = value(label);
      const std::string place = place_of(used);
      // Until registers are allocated, a dump leaves out the flags that are set again only for a later block.
      if (!is_allocated_ && !held_[block_].contains(place)) continue;
      const bool is_only_kept = v.op == "KeepAlive" && used.type != "mem";
      if (!place.empty() && !place.starts_with('<') && !is_fixed(used) && !is_only_kept)
        label = held(block_, place, used.type);
    }
    return made;
  }

  void run_block() {
    const DumpBlock& block = dump_.blocks[block_];
    result_.blocks[block_].values.clear();
    for (const DumpValue& v : block.values) {
      if (v.op.starts_with("Arg") && !v.location.empty()) held_[block_][place_of(v)] = v.label;
    }
    for (const DumpValue& v : block.values) run(v);
    result_.blocks[block_].end = reading(block.end);
  }

  void run(const DumpValue& v) {
    std::vector<DumpValue>& made = result_.blocks[block_].values;
    const std::vector<std::string> places = places_of(v);
    if (is_allocated_) check_registers(v, places);
    if (v.op == "Phi" || is_selector(v)) {
      if (place_of(v).empty()) made.push_back(v);
      return;
    }
    const DumpValue read = reading(v);
    if (v.op.starts_with("Arg")) return made.push_back(read);
    clobber(v);
    const auto is_constant = [&](uint32_t label) {
      return std::ranges::any_of(constants_, [&](auto& known) { return known.label == label && is_fixed(known); });
    };
    uint32_t label = v.label;
    if (is_move(v) && !places[0].empty() && !narrows(v)) {
      label = read.arguments[0];
    } else if (!places[0].empty() && places.size() == 1 && std::ranges::all_of(read.arguments, is_constant)) {
      label = constant(read);
    } else {
      made.push_back(read);
    }
    if (label != v.label) same_as_[v.label] = label;
    for (size_t i = 0; i < places.size(); ++i) {
      if (!places[i].empty()) held_[block_][places[i]] = places.size() == 1 ? label : select(v, i);
    }
  }

  // A copy keeps the whole register, and a spill only its type's bytes.
  bool narrows(const DumpValue& move) {
    const auto size_of = [&](const DumpValue& v) {
      return scope_.types.read(v.type)->size(scope_.go.convention.word_size);
    };
    if (move.arguments.size() != 1) throw Objection{fmt::format("v{} does not have one argument", move.label)};
    return move.op != "Copy" && size_of(move) < size_of(value(move.arguments[0]));
  }

  // The op writes its results, whether or not a selector names them.
  uint32_t select(const DumpValue& tuple, size_t member) {
    const auto found = selectors_.find({tuple.label, member});
    if (found == selectors_.end()) return clobbered;
    const DumpValue& v = *found->second;
    result_.blocks[block_].values.push_back({v.label, v.op, v.type, v.number, "", v.arguments});
    return v.label;
  }

  void clobber(const DumpValue& v) {
    const RegisterRules::Demands& demands = demands_of(v);
    if (demands.clobbers_flags) held_[block_][flags] = clobbered;
    if (!v.temporary.empty()) held_[block_][v.temporary] = clobbered;
    for (size_t bit = 0; bit < std::min<size_t>(rules_.names.size(), 64); ++bit) {
      if ((demands.clobbers >> bit & 1) != 0) held_[block_][rules_.names[bit]] = clobbered;
    }
    for (const size_t i : demands.clobbered_arguments) {
      if (i < v.arguments.size()) held_[block_][place_of(value(v.arguments[i]))] = clobbered;
    }
  }

  void check_registers(const DumpValue& v, const std::vector<std::string>& results) const {
    const auto require = [&](bool holds) {
      if (!holds) throw Objection{fmt::format("v{} has a register that {} cannot take", v.label, v.op)};
    };
    std::vector<std::string> operands;
    for (const uint32_t label : v.arguments) operands.push_back(place_of(value(label)));
    const RegisterRules::Demands& demands = demands_of(v);
    for (const auto& [masks, places] :
         {std::pair(&demands.inputs, &std::as_const(operands)), {&demands.outputs, &results}}) {
      for (const auto& [i, mask] : *masks) {
        if (mask == 0 || i >= places->size() || (places == &results && results[i].empty())) continue;
        const size_t bit = std::ranges::find(rules_.names, (*places)[i]) - rules_.names.begin();
        require(bit < 64 && (mask >> bit & 1) != 0);
      }
    }
    if (demands.result_in_arg0 || v.op == "Convert") require(!operands.empty() && results[0] == operands[0]);
    for (const std::string& result : results) {
      if (demands.result_not_in_args && !result.empty() && result != flags)
        require(std::ranges::count(operands, result) == 0);
    }
    if (!v.temporary.empty()) require(std::ranges::count(operands, v.temporary) == 0);

    const size_t leading = v.op == "CALLclosure" ? 2 : v.op == "CALLinter" ? 1 : 0;
    const bool is_call = leading != 0 || v.op == "CALLstatic";
    if (is_call || v.op == "MakeResult")
      require(leading <= operands.size() && are_passed(std::span(operands).subspan(leading)));
    if (is_call) require(are_passed(results));
    if (v.op == "ArgIntReg" || v.op == "ArgFloatReg") {
      const std::vector<std::string>& bank = v.op == "ArgIntReg" ? rules_.integers : rules_.floats;
      require(std::ranges::find(bank, v.location) - bank.begin() == to_integer(v.number));
    }
  }

  // Whether they are the convention's registers, in order, and then memory.
  bool are_passed(std::span<const std::string> places) const {
    auto integer = rules_.integers.begin(), real = rules_.floats.begin();
    for (const std::string& place : places.first(places.size() - !places.empty())) {
      const bool is_integer = integer != rules_.integers.end() && place == *integer;
      if (!is_integer && (real == rules_.floats.end() || place != *real)) return false;
      ++(is_integer ? integer : real);
    }
    return true;
  }

  void resolve_arguments(DumpValue& v) const {
    for (uint32_t& label : v.arguments) {
      while (same_as_.contains(label)) label = same_as_.at(label);
    }
  }

  void remove_idle_phis() {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (Start& start : starts_) {
        if (same_as_.contains(start.phi.label)) continue;
        resolve_arguments(start.phi);
        std::set<uint32_t> choices(start.phi.arguments.begin(), start.phi.arguments.end());
        choices.erase(start.phi.label);
        if (choices.size() != 1) continue;
        same_as_[start.phi.label] = *choices.begin();
        has_changed = true;
      }
    }
  }

  const Dump& dump_;
  Scope& scope_;
  const RegisterRules& rules_;
  Dump result_;
  std::map<uint32_t, const DumpValue*> values_;
  std::map<std::pair<uint32_t, size_t>, const DumpValue*> selectors_;
  std::map<uint32_t, size_t> indices_;  // Of blocks.
  std::vector<ByName<uint32_t>> held_;  // By block.
  std::deque<Start> starts_;
  std::vector<DumpValue> constants_;
  std::map<uint32_t, uint32_t> same_as_;
  bool is_allocated_ = false;
  size_t block_ = 0;
  uint32_t next_label_ = Dump::label_limit;
};

}  // namespace

Dump through_locations(const Dump& dump, Scope& scope) { return Rebuilder(dump, scope).rebuild(); }

bool has_ambiguous_slot(const Dump& dump, const Scope& scope) {
  bool found = false;
  dump.for_each_value([&](const DumpValue& v) {
    // Older releases name the parts of a variable `s.len`.
    const std::string name = v.location.substr(0, v.location.find_first_of("[+.", 1));
    found |= v.location.ends_with(']') && scope.is_declared_twice(name);
  });
  return found;
}

}  // namespace assay::godump
