// The edit that puts one of a struct's fields, or an array's element, in the whole type's place everywhere.
#include "fuzz/reduce/edits.h"

namespace assay {
namespace {

class Unwrapping {
 public:
  Unwrapping(CaseDraft& draft, Type whole, size_t part) : draft_(draft), whole_(whole), part_(part) {}

  void apply() {
    // Literals are read by the types as they were.
    for (Run& run : draft_.module().runs) {
      for (size_t i = 0; i < run.arguments.size(); ++i) unwrap(run.arguments[i], run.function->type->fields[i].type);
      for (size_t i = 0; run.results && i < run.results->size(); ++i)
        unwrap((*run.results)[i], run.function->type->results[i].type);
    }
    for (const Symbol* symbol : draft_.module().symbols()) unwrap(CaseDraft::edit(symbol).initial, symbol->type);
    for (Value* v : draft_.values()) unwrap(v);
    for (const Symbol* symbol : draft_.module().symbols()) {
      CaseDraft::edit(symbol).type = unwrap(symbol->type);
      for (size_t i = 0; symbol->body != nullptr && i < symbol->body->stack_symbol_count(); ++i) {
        Symbol& local = CaseDraft::edit(symbol->body->stack_symbol(i));
        local.type = unwrap(local.type);
      }
    }
  }

 private:
  std::vector<Type> unwrap(std::span<const Field> fields) {
    std::vector<Type> types;
    for (const Field& field : fields) types.push_back(unwrap(field.type));
    return types;
  }

  // Another struct keeps its fields, and is unwrapped in its own turn.
  Type unwrap(Type type) {
    TypeTable& types = draft_.module().types;
    if (type == whole_) return whole_->is(TypeKind::Array) ? whole_->element : whole_->fields[part_].type;
    switch (type->kind) {
      case TypeKind::Pointer: return type == types::unsafe_pointer ? type : types.pointer_to(unwrap(type->element));
      case TypeKind::Slice: return types.slice_of(unwrap(type->element));
      case TypeKind::Array: return types.array_of(unwrap(type->element), type->length);
      case TypeKind::Tuple: return types.tuple_of(unwrap(type->fields));
      case TypeKind::Func: return types.func_of(unwrap(type->fields), unwrap(type->results));
      default: return type;
    }
  }

  void unwrap(Literal& literal, Type type) {
    shorten_addresses(literal);
    keep_part(literal, type);
  }

  void keep_part(Literal& literal, Type type) const {
    if (type == whole_) {
      literal = literal.kind == Literal::Kind::Composite && part_ < literal.items.size() ? Literal(literal.items[part_])
                                                                                         : Literal();
    } else if (literal.kind != Literal::Kind::Address && type->element != nullptr) {
      for (Literal& item : literal.items) keep_part(item, type->element);
    }
  }

  // An address loses its step into the whole, and all further steps if that was to another field.
  void shorten_addresses(Literal& literal) const {
    std::vector<Literal>& items = literal.items;
    if (literal.kind != Literal::Kind::Address) {
      for (Literal& item : items) shorten_addresses(item);
      return;
    }
    auto step = items.begin();
    Type type = literal.global->type;
    for (; step != items.end() && type != whole_ && type->is(TypeKind::Array); ++step) type = type->element;
    if (step == items.end() || type != whole_) return;
    items.erase(step, whole_->is(TypeKind::Array) || step->bits == part_ ? step + 1 : items.end());
  }

  void unwrap(Value* v) {
    const OpInfo& info = v->block->function->info(v);
    if (info.structure == Structure::Make && v->type == whole_) {
      v->become_copy_of(v->arg(part_));
    } else if ((v->op == Op::FieldPtr && v->aux_type() == whole_) ||
               (info.structure == Structure::Part && was_whole_.contains(v->arg(0))) ||
               (info.structure == Structure::Part && v->arg(0)->type == whole_)) {
      v->become_copy_of(v->arg(0));
    } else if (info.aux == AuxKind::Type && v->aux != nullptr) {
      const bool is_bulk = (v->op == Op::Zero || v->op == Op::Move) && v->aux_type() == whole_;
      v->aux = unwrap(v->aux_type());
      if (is_bulk) v->aux_int = v->aux_type()->size(draft_.word_size());
    }
    if (v->type == whole_) was_whole_.insert(v);
    v->type = unwrap(v->type);
  }

  CaseDraft& draft_;
  Type whole_;
  size_t part_;
  std::set<const Value*> was_whole_;
};

}  // namespace

void unwrap_types(CaseDraft& draft, Steps& steps) {
  std::vector<Type> wholes;
  for (const Value* v : draft.values()) {
    Type type = v->type;
    while (type->is(TypeKind::Pointer) || type->is(TypeKind::Slice)) type = type->element;
    const bool has_parts = type->is(TypeKind::Struct) || (type->is(TypeKind::Array) && type->length != 0);
    if (has_parts && std::ranges::count(wholes, type) == 0) wholes.push_back(type);
  }
  for (const Type whole : wholes) {
    for (size_t part = 0; part < (whole->is(TypeKind::Array) ? 1 : whole->fields.size()); ++part)
      steps.emplace_back([&draft, whole, part] { Unwrapping(draft, whole, part).apply(); });
  }
}

}  // namespace assay
