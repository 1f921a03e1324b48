// The values that ops take and give, as terms, whatever their types.
#pragma once

#include "oracle/prove/type_model.h"

namespace assay::proving {

// Which value a datum is. One that only equals SB or SP cannot take its place under a symbol.
enum class Base : uint8_t { Other, Static, Stack };
constexpr unsigned base_bits = 2;

struct Datum {
  enum class Form : uint8_t {
    Nothing,
    Bits,  // A scalar, a register or flags. A bool is a byte.
    Memory,
    Bytes,  // Of a type that the case leaves open: a memory that holds the value at address 0.
    Parts,
    Tuple,  // Of unknown length. `term` only tells it from others.
  };

  Form form = Form::Nothing;
  Cell type{};
  Term term = Term::None;
  std::vector<Datum> parts;
  Term undefined = Term::None;  // If set, the bits that the op leaves undefined.
  bool free_nan = false;        // If it is a NaN, its bits are unspecified.
  Term base = Term::None;       // If set, the Base that it is.
};

class Data {
 public:
  Data(Scene& scene, TypeModel& types) : scene_(scene), logic_(scene.logic), types_(types) {}

  // Any value of the type. Equal names give equal values.
  Datum variable(Cell type, Term name);
  Datum zero(Cell type);
  Datum load(Term memory, Term address, Cell type);
  Term store(Term memory, Term address, Cell type, const Datum& value);
  Datum part(const Datum& whole, Term index);
  Datum choose(Term condition, const Datum& x, const Datum& y);

  // The low bits of a scalar, with junk above them if it has too few.
  Term bits(const Datum& value, unsigned width);
  unsigned scalar_width(Cell type);
  Term is_valid_bool(Term bits);
  unsigned bool_width() const { return scene_.conventions.whole_bools ? scene_.word_bits : 8; }
  // The register as a user may find it: with junk above its type or, for whole registers, perhaps reloaded.
  Datum disturb(const Datum& value, Term name);
  Term reload(Term bits, Cell type);
  Datum spill(const Datum& value);  // A value in an integer register is reloaded; any other stays as it is.

  // Satisfiable where `found` is not a value that `wanted` may be. Only for use unnegated.
  // With `whole`, a register is compared above its type too.
  Term differs(const Datum& wanted, const Datum& found, bool whole = false);

 private:
  unsigned known_width(Cell type) const;
  Term type_mask(Cell type, unsigned width);
  Term is_padding(Cell type, Term index);
  Term bits_differ(const Datum& wanted, const Datum& found, bool whole);
  Term flags_differ(Op comparison, const Datum& wanted, const Datum& found);
  bool is_whole_bool(Cell type) const;
  Term child_name(Term name, Term index) { return scene_.variable(1, "name", name, index); }

  Scene& scene_;
  Logic& logic_;
  TypeModel& types_;
};

}  // namespace assay::proving
