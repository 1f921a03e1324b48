// Derives a palette's types from its number.
#include "fuzz/gen/palette.h"

namespace assay {
namespace {

// Each type has a stream of its own, so that the order in which types are asked for does not matter.
constexpr uint64_t value_key = 100, memory_key = 200, signature_key = 300, external_key = 400;
constexpr size_t max_parameters = 24;
constexpr int64_t max_passed_bytes = 400;

}  // namespace

void Palette::reset(TypeTable& table, uint32_t number) {
  table_ = &table;
  number_ = number;
  values_.fill(nullptr);
  memories_.fill(nullptr);

  Random random(number, 0);
  aggregate_share_ = random.among({0, 0, 10, 25, 50});
  pointer_share_ = random.among({0, 10, 20, 40});
  const uint32_t kinds = random.between(1, integers_.size());
  for (size_t i = 0; i < integers_.size(); ++i) {
    integers_[i] = i < kinds ? random.among(integer_types) : integers_[i - kinds];
  }
  const uint32_t float_share = random.among({0, 0, 0, 20, 40, 80});
  for (Type& type : scalars_) {
    if (random.percent(float_share)) {
      type = random.among({types::float32, types::float64, types::float64});
    } else {
      type = random.one_in(12) ? types::bool_ : integer(random);
    }
  }
}

Type Palette::value_type(uint32_t number) {
  Type& type = values_[number];
  if (type != nullptr) return type;
  Random random(number_, value_key + number);
  if (random.percent(aggregate_share_)) return type = make_aggregate(random, 2);
  if (!random.percent(pointer_share_)) return type = scalar(random);
  if (random.one_in(4)) return type = table_->slice_of(scalar(random));
  return type = table_->pointer_to(random.one_in(2) ? scalar(random) : memory_type(random));
}

Type Palette::memory_type(uint32_t number) {
  Type& type = memories_[number];
  if (type != nullptr) return type;
  Random random(number_, memory_key + number);
  return type = random.percent(60) ? make_array(random, 1) : make_struct(random, random.between(2, 7), 1, true);
}

Type Palette::make_part(Random& random, int depth) {
  if (random.percent(pointer_share_ / 2)) return table_->pointer_to(scalar(random));
  return depth > 0 && random.percent(aggregate_share_ / 2 + 5) ? make_aggregate(random, depth - 1) : scalar(random);
}

Type Palette::make_aggregate(Random& random, int depth) {
  switch (random.below(12)) {
    case 0: return types::complex64;
    case 1: return types::complex128;
    case 2:
    case 3: return types::string;
    case 4: return types::interface;
    case 5: {
      // Elements and pointees are never empty, since the addresses of empty things may or may not be equal.
      const Type element = make_part(random, depth);
      return table_->slice_of(element->size.narrow == 0 ? types::uint8 : element);
    }
    case 6: return table_->array_of(make_part(random, depth), 1);
    case 7: return random.one_in(2) ? table_->struct_of({}) : table_->array_of(scalar(random), 0);
    default: return make_struct(random, random.between(1, TypeTable::max_ssa_fields), depth, false);
  }
}

Type Palette::make_struct(Random& random, uint32_t field_count, int depth, bool with_arrays) {
  constexpr std::string_view names[] = {"a", "b", "c", "d", "e", "f", "g"};
  std::array<Field, std::size(names)> fields{};
  for (uint32_t i = 0; i < field_count; ++i) {
    fields[i].name = names[i];
    if (with_arrays && i == 1) {
      fields[i].type = random.among(integer_types);  // Never empty, and often padded.
    } else {
      fields[i].type = with_arrays && random.one_in(4) ? make_array(random, 0) : make_part(random, depth);
    }
  }
  return table_->struct_of(std::span(fields).first(field_count));
}

Type Palette::make_array(Random& random, int depth) {
  Type element = depth > 0 && random.one_in(10) ? make_array(random, 0) : make_part(random, depth);
  if (element->size.narrow == 0) element = types::uint8;
  const bool longer = element->is_scalar() && !element->has_pointers && depth > 0 && random.one_in(3);
  return table_->array_of(element, longer ? random.between(7, 40) : random.among({2U, 3U, 4U, 4U, 5U, 8U}));
}

Type Palette::make_passed(Random& random, bool pointers) {
  const Type type = random.percent(aggregate_share_ / 4) ? memory_type(random) : value_type(random);
  return (type->has_pointers && !pointers) || type->size.wide > max_passed_bytes ? scalar(random) : type;
}

Type Palette::signature(uint32_t number, bool external) {
  constexpr uint32_t parameter_counts[signature_count] = {1, 2, 2, 3, 3, 4, 5, 6, 9, 16};
  constexpr uint32_t external_counts[external_signature_count] = {1, 2, 5, 12};
  Random random(number_, (external ? external_key : signature_key) + number);
  const uint32_t base = external ? external_counts[number] : parameter_counts[number];
  const uint32_t parameter_count = base + random.below(base / 2 + 1);
  const uint32_t result_count = random.one_in(10) ? 0 : random.between(1, base / 2 + 1);

  std::array<Type, max_parameters> parameters{}, results{};
  for (uint32_t i = 0; i < parameter_count; ++i) {
    if (i > 0 && random.one_in(4)) {
      parameters[i] = parameters[i - 1];  // Pointers of one type can alias.
    } else {
      parameters[i] = i == 0 && random.one_in(2) ? scalar(random) : make_passed(random, true);
    }
  }
  for (uint32_t i = 0; i < result_count; ++i) results[i] = make_passed(random, !external);
  return table_->func_of(std::span(parameters).first(parameter_count), std::span(results).first(result_count));
}

}  // namespace assay
