// The .debug_line section.
#include <set>

#include "backend/debug/dwarf.h"

namespace assay {
namespace {

enum Opcode : uint8_t {
  extended = 0,
  copy = 1,
  advance_pc = 2,
  advance_line = 3,
  negate_statement = 6,
  set_prologue_end = 10
};
enum ExtendedOpcode : uint8_t { end_sequence = 1, set_address = 2 };

void put_header(ObjectSection& out, std::string_view source_name) {
  out.put(2, 4);
  const LengthPrefix length(out);
  // Instruction length, operations for each, the default for statements, line base, line range, the first special
  // opcode, and how many operands each standard opcode has.
  for (const int field : {1, 1, 1, 0, 1, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}) out.put(1, field);
  out.put(1, 0);  // No folders.
  out.put_text(source_name);
  out.put(4, 0);  // Its folder, time and size, and the end of the files.
}

// The rows of a function. Every line gets a place to stop: where no statement mark survived, its first instruction.
std::vector<LineEntry> rows_of(const MachineCode& code, uint32_t prologue_end) {
  std::vector<LineEntry> rows = code.lines;
  std::erase_if(rows, [&](const LineEntry& row) { return row.offset >= code.instruction_bytes; });
  std::set<uint32_t> marked;
  for (const LineEntry& row : rows) {
    if (row.position.statement) marked.insert(row.position.line);
  }
  for (LineEntry& row : rows) row.position.statement |= marked.insert(row.position.line).second;
  if (rows.empty()) return rows;
  rows[0].offset = prologue_end;
  if (prologue_end != 0) rows.insert(rows.begin(), {0, {rows[0].position.line, true}});
  return rows;
}

void put_sequence(ObjectSection& out, const Target& target, const DebugUnit& unit,
                  const DebugUnit::PlacedFunction& function) {
  const std::vector<LineEntry> rows = rows_of(*function.code, function.debug->prologue_end);
  if (rows.empty()) return;
  out.bytes += {extended, static_cast<char>(1 + target.machine.word_size), set_address};
  out.put_reference(target.machine.word_size, target.object.address_relocation, unit.text->symbol,
                    static_cast<int64_t>(function.offset));
  LineEntry last{0, {1, true}};
  for (const LineEntry& row : rows) {
    out.put(1, advance_pc);
    out.put_unsigned_leb(row.offset - last.offset);
    out.put(1, advance_line);
    out.put_signed_leb(int64_t{row.position.line} - last.position.line);
    if (row.position.statement != last.position.statement) out.put(1, negate_statement);
    if (row.offset == function.debug->prologue_end) out.put(1, set_prologue_end);
    out.put(1, copy);
    last = row;
  }
  out.put(1, advance_pc);
  out.put_unsigned_leb(function.code->instruction_bytes - last.offset);
  out.bytes += {extended, 1, end_sequence};
}

}  // namespace

ObjectSection& add_line_table(ObjectImage& image, const DebugUnit& unit) {
  ObjectSection& out = image.add_section(".debug_line", ObjectSection::Kind::Debug);
  const LengthPrefix length(out);
  put_header(out, unit.source_name);
  for (const DebugUnit::PlacedFunction& function : unit.functions) put_sequence(out, *image.target, unit, function);
  return out;
}

}  // namespace assay
