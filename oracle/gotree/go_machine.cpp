// Reads a machine.txt, and gathers the files that it names.
#include "oracle/gotree/go_machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "backend/source/embedded.h"
#include "backend/source/scanner.h"

namespace assay {
namespace {

// A file's name may have `_since_1.N` or `_before_1.N` in it.
bool serves(std::string_view file, int release) {
  const auto bound = [&](std::string_view mark, int number) {
    const size_t at = file.find(mark);
    if (at != std::string_view::npos)
      std::from_chars(file.data() + at + mark.size(), file.data() + file.size(), number);
    return number;
  };
  return bound("_since_1.", release) <= release && release < bound("_before_1.", release + 1);
}

void add_folder(std::string_view folder, int release, GoMachine& machine) {
  const std::string prefix = fmt::format("oracle/gotree/{}/", folder);
  for (const SourceFile& file : go_tree_files()) {
    if (!file.name.starts_with(prefix) || !serves(file.name, release)) continue;
    if (file.name.ends_with(".ops")) machine.op_files.push_back(file);
    if (file.name.ends_with(".go")) machine.host_files.push_back(file);
    if (file.name.starts_with(prefix + "assumed")) machine.assumption_files.push_back(file);
  }
}

// Whether the next word is the first of the two.
bool choose_word(Scanner& in, std::string_view first, std::string_view second) {
  if (in.accept_word(first)) return true;
  if (!in.accept_word(second)) in.fail_expecting(fmt::format("{} or {}", first, second));
  return false;
}

std::string_view read_path(Scanner& in) {
  const char* start = in.text().data() + in.offset();
  std::string_view last = in.expect_word("a path");
  while (in.accept('/')) last = in.expect_word("a path");
  return {start, last.data() + last.size()};
}

void read_setting(Scanner& in, int release, GoMachine& machine) {
  if (in.accept_word("arch")) {
    Machine& variant = machine.variants.emplace_back();
    variant.arch = in.expect_word("a GOARCH");
    variant.word_size = choose_word(in, "8", "4") ? 8 : 4;
    variant.big_endian = choose_word(in, "big", "little");
    variant.unaligned_access = choose_word(in, "unaligned", "aligned");
  } else if (in.accept_word("extends")) {
    const std::string folder = fmt::format("backend/target/{}/", in.expect_word("a target"));
    std::ranges::copy(backend_files(folder, ".ops"), std::back_inserter(machine.op_files));
  } else if (in.accept_word("shares")) {
    add_folder(in.expect_word("a folder"), release, machine);
  } else if (in.accept_word("helpers")) {
    machine.helper_paths.push_back(read_path(in));
  } else if (in.accept_word("bools")) {
    machine.whole_bools = choose_word(in, "whole", "byte");
    if (in.accept_word("before")) {
      machine.whole_bools &= serves(fmt::format("_before_{}", in.expect_word("a release")), release);
    }
  } else if (in.accept_word("reload")) {
    machine.reloads_with_zeros = choose_word(in, "zero", "typed");
  } else if (in.accept_word("floats")) {
    machine.wide_floats = choose_word(in, "wide", "exact");
  } else {
    in.fail_expecting("arch, extends, shares, helpers, bools, reload or floats");
  }
  in.expect_line_end();
}

}  // namespace

GoMachine describe_go_machine(std::string_view name, int release) {
  GoMachine machine;
  const std::span<const SourceFile> files = go_tree_files();
  const auto settings = std::ranges::find(files, fmt::format("oracle/gotree/{}/machine.txt", name), &SourceFile::name);
  if (settings != files.end()) {
    add_folder("machine", release, machine);
    Scanner in(settings->text, {settings->name, 1, 1}, true);
    for (in.skip_line_ends(); !in.at_end(); in.skip_line_ends()) read_setting(in, release, machine);
  }
  add_folder(name, release, machine);
  return machine;
}

}  // namespace assay
