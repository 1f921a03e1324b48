// Shrinks and shows a counterexample.
#include "oracle/prove/counterexample.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/ir/function.h"
#include "backend/lang/term_arithmetic.h"

namespace assay::proving {
namespace {

using Form = Datum::Form;

std::string show_float(uint64_t bits, unsigned width) {
  const double value = width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
  return fmt::format("{} ({:#x})", value, bits & low_bits(width));
}

class Listing {
 public:
  Listing(Encoder& encoder, const Model& model)
      : encoder_(encoder),
        scene_(encoder.scene),
        match_(encoder.match),
        replay_(scene_.logic, model, scene_.machine.big_endian) {}

  std::string show(const Obligation& broken) {
    find_addresses(broken);
    text_ = "match:\n";
    list_match(0);
    if (!encoder_.result_values.empty()) text_ += "result:\n";
    for (size_t i = 0; i < encoder_.result_values.size(); ++i) list_result(i);
    return text_;
  }

 private:
  // A memory is shown at the bytes that the rule touches, and where the two sides are compared.
  void find_addresses(const Obligation& broken) {
    constexpr uint64_t most_bytes = 16;
    for (const Effects* effects : {&match_.inner_effects, &match_.root_effects, &encoder_.result_effects}) {
      for (const Effects::Access& access : effects->accesses) {
        for (uint64_t i = 0; i < std::min(replay_(access.count), most_bytes); ++i) {
          addresses_.insert((replay_(access.address) + i) & low_bits(scene_.word_bits));
        }
      }
    }
    for (const Term term : scene_.logic.reachable({&broken.failure, 1})) {
      if (scene_.logic[term].kind == TermKind::Load) addresses_.insert(replay_(scene_.logic[term].operands()[1]));
    }
  }

  std::string show_memory(Term memory) {
    std::string text;
    for (const uint64_t address : addresses_) {
      if (!addresses_.contains(address - 1)) text += fmt::format("{}{:#x}:", text.empty() ? "" : ", ", address);
      text += fmt::format(" {:02x}", replay_.byte(memory, address));
    }
    return "[" + text + "]";
  }

  std::string show_bits(const Datum& value) {
    const Type type = encoder_.types.concrete(value.type);
    const unsigned width = scene_.logic.width(value.term);
    const uint64_t bits = replay_(value.term);
    if (type == types::void_) return bits == 0 ? "second successor" : "first successor";
    if (type == nullptr || !type->is_scalar() || type->is_pointer()) return fmt::format("{:#x}", bits);
    const unsigned own = std::min<unsigned>(width, 8 * type->size(scene_.machine.word_size));
    const uint64_t low = bits & low_bits(own);
    std::string text = type->is_float() && own >= 32 ? show_float(low, own)
                       : type->is_bool() && low <= 1 ? (low == 0 ? "false" : "true")
                       : type->is_signed()           ? std::to_string(sign_extend(low, own / 8))
                                                     : std::to_string(low);
    if (own < width) return text + fmt::format(" (register {:#x})", bits);
    return text.size() > 4 && type->is_integer() ? text + fmt::format(" ({:#x})", low) : text;
  }

  std::string show_value(const Datum& value) {
    if (value.form == Form::Bits) return show_bits(value);
    if (value.form == Form::Memory) return show_memory(value.term);
    if (value.form != Form::Parts) return "...";
    std::string text;
    for (const Datum& part : value.parts) text += (text.empty() ? "" : ", ") + show_value(part);
    return "{" + text + "}";
  }

  std::string show_type(Cell cell) const {
    const Type type = encoder_.types.concrete(cell);
    return type == nullptr ? "nil" : to_string(type);
  }

  std::string show_op(const Application& value) {
    const OpInfo& info = scene_.theory.ops[value.op];
    std::string text = info.name;
    if (!info.is_block) text += fmt::format(" <{}>", show_type(value.type));
    if (info.aux_int) text += fmt::format(" [{}]", static_cast<int64_t>(replay_(value.aux_int)));
    if (info.aux == AuxKind::Type) {
      text += fmt::format(" {{{}}}", show_type(encoder_.types.cell_of(value.aux)));
    } else if (info.aux != AuxKind::None && replay_(value.aux) != 0) {
      text += fmt::format(" {{sym{}}}", symbols_.try_emplace(replay_(value.aux), symbols_.size() + 1).first->second);
    }
    return text;
  }

  void line(const std::string& definition, const Datum& value) {
    text_ += fmt::format("  {:<46} = {}\n", definition, show_value(value));
  }

  std::string list_match(Node node) {
    node = match_.resolve(node);
    if (names_.contains(node)) return names_[node];
    std::string arguments;
    for (const Node argument : match_.arguments(node)) arguments += " " + list_match(argument);
    const std::string own = node < encoder_.rule.match.size() ? encoder_.rule.match[node].name : "";
    const std::string name = names_[node] = !own.empty() && own != "_" ? own
                                            : node == 0                ? "v"
                                                                       : fmt::format("v{}", node);
    if (match_.op(node) == Op::Invalid) {
      line(fmt::format("{} <{}>", name, show_type(match_.type(node))), match_.value(node));
    } else {
      line(fmt::format("{}: {}{}", name, show_op(match_.application(node)), arguments), match_.value(node));
    }
    return name;
  }

  void list_result(size_t index) {
    const ResultNode& node = encoder_.rule.result[index];
    const bool is_root = index + 1 == encoder_.rule.result.size();
    Datum value = encoder_.result_values[index];
    if (is_root && encoder_.rule.swaps_successors && value.form == Form::Bits) {
      value.term = scene_.logic.binary(TermKind::Xor, value.term, scene_.logic.constant(8, 1));
    }
    if (node.kind == ResultNode::Kind::Matched) {
      result_names_.push_back(list_match(node.matched));
      if (is_root || value.term != match_.value(node.matched).term) line(result_names_.back(), value);
      return;
    }
    std::string definition =
        result_names_.emplace_back(node.name.empty() ? fmt::format("r{}", ++new_values_) : node.name);
    if (node.kind == ResultNode::Kind::New) definition += ": " + show_op(encoder_.result_applications[index]);
    for (const uint16_t argument : node.args) definition += " " + result_names_[argument];
    line(definition, value);
  }

  Encoder& encoder_;
  Scene& scene_;
  Match& match_;
  Replay replay_;
  std::set<uint64_t> addresses_;
  std::map<Node, std::string> names_;
  std::vector<std::string> result_names_;
  std::map<uint64_t, size_t> symbols_;
  unsigned new_values_ = 0;
  std::string text_;
};

}  // namespace

Term has_plain_addresses(Encoder& encoder) {
  Logic& logic = encoder.scene.logic;
  const auto number = [&](uint64_t value) { return logic.constant(encoder.scene.word_bits, value); };
  const auto object = [&](Term address) { return logic.both(address, number(~(object_size / 2 - 1))); };
  const auto is_in_object = [&](Term address) {
    Term any = logic.boolean(false);
    for (uint64_t i = 1; i <= object_count; ++i)
      any = logic.either(any, logic.equal(object(address), i * object_spacing));
    return any;
  };
  const auto address = [&](Node node) { return encoder.data.bits(encoder.match.value(node), encoder.scene.word_bits); };

  Term plain = logic.boolean(true);
  for (const Effects* effects : {&encoder.match.inner_effects, &encoder.match.root_effects}) {
    for (const Effects::Access& access : effects->accesses) {
      plain = logic.both(plain, logic.both(is_in_object(access.address), logic.below(access.count, object_size / 2)));
      const TermNode count = logic[access.count];
      if (count.kind == TermKind::Constant && std::has_single_bit(count.immediate) && count.immediate <= 8) {
        plain = logic.both(plain, logic.is_aligned(access.address, access.count));
      }
    }
  }
  const std::function<void(const Datum&)> place = [&](const Datum& value) {
    for (const Datum& part : value.parts) place(part);
    if (value.form != Form::Bits || !encoder.types.is_within(value.type, sorts::pointers)) return;
    const Term pointer = encoder.data.bits(value, encoder.scene.word_bits);
    plain = logic.both(plain, logic.either(is_in_object(pointer), logic.equal(pointer, 0)));
  };
  for (Node node = 0; node < encoder.rule.match.size(); ++node) {
    place(encoder.match.value(node));
    const Op op = encoder.match.op(node);
    if (op != Op::OffPtr && op != Op::AddPtr && op != Op::SubPtr && op != Op::PtrIndex) continue;
    plain = logic.both(plain, logic.equal(object(address(node)), object(address(encoder.match.arguments(node)[0]))));
  }
  for (const auto& [p, q, answer] : encoder.host.disjoint_pointers) {
    plain = logic.both(plain, logic.implies(answer, logic.differ(object(address(p)), object(address(q)))));
  }
  return plain;
}

void shrink(const Logic& logic, std::span<const Term> conjuncts, bool big_endian, Model& model) {
  const auto attempt = [&](auto& place, uint64_t value) {
    const auto before = std::exchange(place, value);
    if (!Replay(logic, model, big_endian).holds(conjuncts)) place = before;
    return place == value;
  };
  for (unsigned round = 0; round < 2; ++round) {
    for (auto& [input, value] : model.values) {
      const unsigned width = logic.width(input);
      const auto is_done = [&](uint64_t small) {
        return value == (small & low_bits(width)) || attempt(value, small & low_bits(width));
      };
      if (std::ranges::any_of(std::array{0ULL, 1ULL, ~0ULL, 2ULL, 3ULL, 1ULL << (width - 1)}, is_done)) continue;
      for (unsigned bit = width; bit-- > 0;) {
        if ((value >> bit & 1) != 0) attempt(value, value & ~(uint64_t{1} << bit));
      }
    }
    for (auto& [memory, bytes] : model.memories) {
      for (auto& [address, byte] : bytes) {
        if (byte != 0 && !attempt(byte, 0)) attempt(byte, 1);
      }
    }
  }
}

std::string show_values(Encoder& encoder, const Model& model, const Obligation& broken) {
  return Listing(encoder, model).show(broken);
}

}  // namespace assay::proving
