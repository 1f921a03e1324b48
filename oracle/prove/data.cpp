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
    const Term byte = logic_.fit(scene_.variable(1, "value", name), 8);
    value = width == 8 ? byte : logic_.binary(TermKind::Concat, scene_.variable(width - 8, "value", name), byte);
  } else if ((types_.sorts(type) & only(Sort::Bool)) != 0) {
    scene_.note(logic_.implies(types_.test(type, only(Sort::Bool)), is_valid_bool(logic_.fit(value, 8))));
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
  if (own >= width) return logic_.fit(term, width);
  return logic_.binary(TermKind::Concat, logic_.fit(scene_.variable(64 - own, "above", term), width - own), term);
}

Term Data::is_valid_bool(Term byte) { return logic_.equal(logic_.bits_at(byte, 1, 7), 0); }

Term Data::type_mask(Cell type, unsigned width) {
  const Term size = types_.size(type);
  Term mask = logic_.constant(width, ~uint64_t{0});
  for (unsigned bytes = 1; 8 * bytes < width; bytes *= 2) {
    mask = logic_.select(logic_.equal(size, bytes), logic_.constant(width, (uint64_t{1} << 8 * bytes) - 1), mask);
  }
  return mask;
}

Term Data::reload(Term bits, Cell type) {
  const unsigned width = logic_.width(bits);
  const Term is_signed = types_.test(type, scene_.sort_table.where([](Type example) { return example->is_signed(); }));
  Term result = bits;
  for (unsigned bytes = 1; 8 * bytes < width; bytes *= 2) {
    const Term low = logic_.fit(bits, 8 * bytes);
    const Term extended = logic_.select(is_signed, logic_.resize(low, width, true), logic_.fit(low, width));
    result = logic_.select(logic_.equal(types_.size(type), bytes), extended, result);
  }
  return result;
}

Datum Data::disturb(const Datum& value, Term name) {
  if (!scene_.conventions.in_registers() || value.form != Form::Bits || !types_.is_within(value.type, sorts::scalars))
    return value;
  Datum seen = value;
  const unsigned width = logic_.width(value.term);
  if (scene_.conventions.values == Conventions::Values::WholeRegisters && !types_.is(value.type, sorts::floats)) {
    const Term whole = bits(value, std::max(width, scene_.word_bits));
    seen.term = logic_.select(scene_.variable(1, "spilled", name), reload(whole, value.type), whole);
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

Term Data::bits_differ(const Datum& wanted, const Datum& found) {
  unsigned width = wanted.form == Form::Bits ? logic_.width(wanted.term) : scalar_width(wanted.type);
  const bool is_scalar = types_.is_within(wanted.type, sorts::scalars);
  const bool at_type_width =
      is_scalar && (scene_.conventions.values == Conventions::Values::Registers ||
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

Term Data::differs(const Datum& wanted, const Datum& found) {
  if (wanted.form == Form::Bits || found.form == Form::Bits) return bits_differ(wanted, found);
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
