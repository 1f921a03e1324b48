// Makes, moves and compares values.
#include "oracle/prove/data.h"

#include "oracle/smt/memory.h"

namespace assay::proving {

using Form = Datum::Form;

// Or 0, if the type may not be a scalar or its width is open.
unsigned Data::known_width(Cell type) const {
  if (!types_.is_within(type, sorts::scalars)) return 0;
  const SortSet possible = types_.sorts(type);
  const auto size = [&](Type example) { return example->size(scene_.machine.word_size); };
  const int64_t first = size(scene_.sort_table.example(first_of(possible)));
  return (possible & ~scene_.sort_table.where([&](Type other) { return size(other) == first; })) == 0 ? 8 * first : 0;
}

unsigned Data::scalar_width(Cell type) {
  if (known_width(type) == 0) types_.representation(type);
  return known_width(type);
}

Datum Data::variable(Cell type, Term name) {
  if (types_.is(type, only(Sort::Mem))) return {Form::Memory, type, scene_.variable(0, "value", name)};
  if (types_.is(type, only(Sort::Flags))) return {Form::Bits, type, scene_.variable(64, "value", name)};
  if (!types_.is(type, sorts::data | only(Sort::Tuple))) return {Form::Nothing, type};
  if (const auto parts = types_.known_parts(type)) {
    Datum whole{Form::Parts, type};
    for (const TypeModel::Part& part : *parts) {
      whole.parts.push_back(variable(part.type, child_name(name, scene_.number(whole.parts.size()))));
    }
    return whole;
  }
  if (types_.is(type, only(Sort::Tuple))) return {Form::Tuple, type, name};

  unsigned width = known_width(type);
  if (scene_.conventions.in_registers() && types_.is(type, sorts::scalars)) {
    width = types_.is(type, sorts::floats) ? 64 : std::max(width, scene_.word_bits);
  }
  if (width == 0) return {Form::Bytes, type, scene_.variable(0, "value", name)};
  Term value = scene_.variable(width, "value", name);
  if (types_.is_within(type, only(Sort::Bool))) {
    const unsigned own = bool_width();
    const Term low = logic_.fit(scene_.variable(1, "value", name), own);
    value = width == own ? low : logic_.binary(TermKind::Concat, scene_.variable(width - own, "value", name), low);
  } else if ((types_.sorts(type) & only(Sort::Bool)) != 0) {
    scene_.note(logic_.implies(types_.test(type, only(Sort::Bool)), is_valid_bool(logic_.fit(value, bool_width()))));
  }
  return {Form::Bits, type, value};
}

Datum Data::zero(Cell type) {
  if (!types_.is(type, sorts::data)) return variable(type, scene_.variable(1, "nothing"));
  const Term start = logic_.constant(scene_.word_bits, 0);
  const Term zeros =
      logic_.make(TermKind::ZeroBytes, 0, {scene_.variable(0, "unwritten"), start, scene_.word(types_.size(type))});
  return load(zeros, start, type);
}

Datum Data::load(Term memory, Term address, Cell type) {
  if (const unsigned width = known_width(type)) {
    return {Form::Bits, type, logic_.make(TermKind::Load, width, {memory, address})};
  }
  const auto parts = types_.known_parts(type);
  if (!parts) return {Form::Bytes, type, shift_memory(logic_, memory, address)};
  Datum whole{Form::Parts, type};
  for (const auto& [part, offset] : *parts)
    whole.parts.push_back(load(memory, logic_.add(address, scene_.word(offset)), part));
  return whole;
}

Term Data::is_padding(Cell type, Term index) {
  const Term selector = logic_.make(TermKind::Load, 8, {scene_.variable(0, "padding", types_.layout(type)), index});
  return logic_.both(types_.test(type, sorts::declared), logic_.fit(selector, 1));
}

Term Data::store(Term memory, Term address, Cell type, const Datum& value) {
  if (value.form == Form::Bits)
    return logic_.make(TermKind::Store, 0, {memory, address, bits(value, scalar_width(type))});
  if (value.form == Form::Parts) {
    for (size_t i = 0; i < value.parts.size(); ++i) {
      const TypeModel::Part place = *types_.part(type, scene_.number(i));
      memory = store(memory, logic_.add(address, scene_.word(place.offset)), place.type, value.parts[i]);
    }
    return memory;
  }
  const Term padded = scene_.conventions.go ? logic_.boolean(false) : types_.test(type, sorts::declared);
  if (!logic_.is_false(padded)) scene_.inexact = "the padding of a large type";
  const Term source = blend_memory(logic_, shift_memory(logic_, memory, address), value.term,
                                   scene_.variable(0, "padding", types_.layout(type)), padded);
  return overlay_memory(logic_, memory, address, source, scene_.word(types_.size(type)));
}

// The index is in range.
Datum Data::part(const Datum& whole, Term index) {
  const TypeModel::Part place = *types_.part(whole.type, index);
  if (whole.form == Form::Tuple) return variable(place.type, child_name(whole.term, index));
  if (whole.form == Form::Bytes) return load(whole.term, scene_.word(place.offset), place.type);
  for (size_t i = 0; i + 1 < whole.parts.size(); ++i) {
    if (scene_.decide(logic_.equal(index, i))) return whole.parts[i];
  }
  return whole.parts.back();
}

Datum Data::choose(Term condition, const Datum& x, const Datum& y) {
  if (x.form != Form::Bits || y.form != Form::Bits || x.free_nan != y.free_nan) return scene_.decide(condition) ? x : y;
  const unsigned width = std::max(logic_.width(x.term), logic_.width(y.term));
  const Term first = bits(x, width);
  return {.form = Form::Bits,
          .type = x.type,
          .term = logic_.select(condition, first, bits(y, width)),
          .free_nan = x.free_nan};
}

Term Data::bits(const Datum& value, unsigned width) {
  Term term = value.term;
  if (value.form == Form::Bytes && scalar_width(value.type) != 0) {
    term = load(value.term, logic_.constant(scene_.word_bits, 0), value.type).term;
  } else if (value.form != Form::Bits) {
    throw Unmodelled{"a value that is no scalar, used as one"};
  }
  const unsigned own = logic_.width(term);
  if (own >= width || (own == 8 && is_whole_bool(value.type))) return logic_.fit(term, width);
  return logic_.binary(TermKind::Concat, logic_.fit(scene_.variable(64 - own, "above", term), width - own), term);
}

Term Data::is_valid_bool(Term bits) { return logic_.equal(logic_.bits_at(bits, 1, logic_.width(bits) - 1), 0); }

bool Data::is_whole_bool(Cell type) const {
  return scene_.conventions.whole_bools && types_.is_within(type, only(Sort::Bool));
}

Term Data::type_mask(Cell type, unsigned width) {
  const Term size = types_.size(type);
  Term mask = logic_.constant(width, ~uint64_t{0});
  for (unsigned bytes = 1; 8 * bytes < width; bytes *= 2) {
    mask = logic_.select(logic_.equal(size, bytes), logic_.constant(width, (uint64_t{1} << 8 * bytes) - 1), mask);
  }
  if (!scene_.conventions.whole_bools) return mask;
  return logic_.select(types_.test(type, only(Sort::Bool)), logic_.constant(width, ~uint64_t{0}), mask);
}

Term Data::reload(Term bits, Cell type) {
  const unsigned width = logic_.width(bits);
  const SortSet signed_sorts = scene_.sort_table.where([](Type example) { return example->is_signed(); });
  const Term is_signed =
      scene_.conventions.reloads_with_zeros ? logic_.boolean(false) : types_.test(type, signed_sorts);
  Term result = bits;
  for (unsigned bytes = 1; 8 * bytes < width; bytes *= 2) {
    const Term low = logic_.fit(bits, 8 * bytes);
    const Term extended = logic_.select(is_signed, logic_.resize(low, width, true), logic_.fit(low, width));
    result = logic_.select(logic_.equal(types_.size(type), bytes), extended, result);
  }
  return result;
}

Datum Data::spill(const Datum& value) {
  if (value.form != Form::Bits || !types_.is_within(value.type, sorts::integral)) return value;
  Datum seen = value;
  seen.term = reload(bits(value, std::max(logic_.width(value.term), scene_.word_bits)), value.type);
  return seen;
}

Datum Data::disturb(const Datum& value, Term name) {
  if (!scene_.conventions.in_registers() || value.form != Form::Bits || !types_.is_within(value.type, sorts::scalars))
    return value;
  Datum seen = value;
  const unsigned width = logic_.width(value.term);
  const bool only_spills = scene_.conventions.values == Conventions::Values::WholeRegisters || scene_.conventions.go;
  if (only_spills && !types_.is(value.type, sorts::floats)) {
    const Term whole = bits(value, std::max(width, scene_.word_bits));
    seen.term = logic_.select(scene_.variable(1, "spilled", name), spill(value).term, whole);
  } else if (const unsigned own = known_width(value.type)) {
    // Whoever reads more than is left gets junk.
    if (own < width)
      seen.term =
          logic_.binary(TermKind::Concat, scene_.variable(width - own, "junk", name), logic_.fit(value.term, own));
  } else {
    const Term mask = type_mask(value.type, width);
    seen.term = logic_.either(logic_.both(value.term, mask),
                              logic_.both(scene_.variable(width, "junk", name), logic_.negation(mask)));
  }
  return seen;
}

// The bits that `wanted` leaves undefined may as well be those of `found`.
Term Data::flags_differ(Op comparison, const Datum& wanted, const Datum& found) {
  const Term theirs = bits(found, 64), free = wanted.undefined == Term::None ? scene_.number(0) : wanted.undefined;
  const Term ours = logic_.either(logic_.both(bits(wanted, 64), logic_.negation(free)), logic_.both(theirs, free));
  const Meaning& meaning = scene_.meanings.of(comparison);
  const auto argument = [&](const TermNode& node, std::span<const Term>) {
    return node.kind != TermKind::Input ? Term::None : node.immediate == Meaning::first_argument ? ours : theirs;
  };
  return logic_.negation(logic_.import(meaning.graph, meaning.results, argument)[0]);
}

Term Data::bits_differ(const Datum& wanted, const Datum& found, bool whole) {
  if (types_.is_within(wanted.type, only(Sort::Flags))) {
    const std::span<const Op> comparisons = scene_.theory.ops.find(flags_comparison);
    if (!comparisons.empty()) return flags_differ(comparisons.back(), wanted, found);
  }
  unsigned width = wanted.form == Form::Bits ? logic_.width(wanted.term) : scalar_width(wanted.type);
  whole |= is_whole_bool(wanted.type);
  if (whole) width = scene_.word_bits;
  const bool at_type_width = !whole && types_.is_within(wanted.type, sorts::scalars) &&
                             (scene_.conventions.values == Conventions::Values::Registers ||
                              (scene_.conventions.in_registers() && types_.is(wanted.type, sorts::floats)));
  if (at_type_width && (wanted.free_nan || known_width(wanted.type) != 0))
    width = std::min(width, scalar_width(wanted.type));

  const Term x = bits(wanted, width), y = bits(found, width);
  Term mask = at_type_width ? type_mask(wanted.type, width) : logic_.constant(width, ~uint64_t{0});
  if (wanted.undefined != Term::None) mask = logic_.both(mask, logic_.negation(logic_.fit(wanted.undefined, width)));
  Term different = logic_.differ(x, y);
  if (!logic_.is_constant(logic_.negation(mask), 0)) {
    // The first half is implied, and lets a solver see at once when the registers are equal.
    different = logic_.both(different, logic_.nonzero(logic_.both(logic_.binary(TermKind::Xor, x, y), mask)));
  }
  if (!wanted.free_nan || width < 32) return different;
  return logic_.both(different, logic_.negation(logic_.both(logic_.is_nan(x), logic_.is_nan(y))));
}

Term Data::differs(const Datum& wanted, const Datum& found, bool whole) {
  if (wanted.form == Form::Bits || found.form == Form::Bits) return bits_differ(wanted, found, whole);
  if (wanted.form == Form::Parts || found.form == Form::Parts) {
    Term any = logic_.boolean(false);
    for (size_t i = 0; i < std::max(wanted.parts.size(), found.parts.size()); ++i) {
      const Datum first = part(wanted, scene_.number(i));
      any = logic_.either(any, differs(first, part(found, scene_.number(i))));
    }
    return any;
  }
  if (wanted.term == found.term) return logic_.boolean(false);
  if (wanted.form == Form::Tuple) return logic_.boolean(true);
  const Term place = scene_.variable(scene_.word_bits, "place", wanted.term, found.term);
  const Term byte = logic_.make(TermKind::Load, 8, {wanted.term, place});
  const Term different = logic_.differ(byte, logic_.make(TermKind::Load, 8, {found.term, place}));
  if (wanted.form == Form::Memory) return different;
  const Term counts = logic_.both(logic_.below(place, scene_.word(types_.size(wanted.type))),
                                  logic_.negation(is_padding(wanted.type, place)));
  return logic_.both(counts, different);
}

}  // namespace assay::proving
