// Keeps and finds available values.
#include "fuzz/gen/pool.h"

namespace assay {

void Pool::clear() {
  values_.clear();
  for (std::vector<Value*>& values : by_sort_) values.clear();
  traits_.clear();
  first_uses.clear();
}

void Pool::truncate(size_t size) {
  for (; values_.size() > size; values_.pop_back()) of_sort(sort_of(values_.back()->type)).pop_back();
}

Value* Pool::offer(Value* v, Traits traits) {
  values_.push_back(v);
  of_sort(sort_of(v->type)).push_back(v);
  return mark(v, traits | trait::pending);
}

Value* Pool::mark(Value* v, Traits traits) {
  if (v->id >= traits_.size()) traits_.resize(2 * v->id + 256);
  traits_[v->id] |= traits;
  return v;
}

Value* Pool::pick(Random& random, Sort sort) {
  return search(random, of_sort(sort), [](const Value*) { return true; });
}

Value* Pool::pick(Random& random, Type type, Traits forbidden) {
  return search(random, of_sort(sort_of(type)),
                [&](const Value* v) { return v->type == type && (traits(v) & forbidden) == 0; });
}

}  // namespace assay
