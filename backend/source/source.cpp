// Reads files and formats positions.
#include "backend/source/source.h"

#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

namespace assay {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr size_t least_mapped_bytes = size_t{1} << 20;

size_t count_line_ends(std::string_view text) {
  constexpr size_t step = 128;  // Few enough to count in a byte, which makes for good vector code.
  size_t count = 0;
  for (; !text.empty(); text.remove_prefix(std::min(step, text.size()))) {
    uint8_t some = 0;
    for (const char c : text.substr(0, step)) some += c == '\n';
    count += some;
  }
  return count;
}

}  // namespace

std::string to_string(const SourcePosition& position) {
  if (position.line == 0) return std::string(position.file);
  return fmt::format("{}:{}:{}", position.file, position.line, std::max(position.column, 1U));
}

InputError::InputError(const SourcePosition& position, std::string_view cause)
    : std::runtime_error(position.file.empty() ? std::string(cause)
                                               : fmt::format("{}: {}", to_string(position), cause)) {}

SourceFile SourceStore::read(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw InputError({path}, std::strerror(errno));
  std::string text;
  std::error_code not_a_regular_file;
  if (const size_t size = std::filesystem::file_size(path, not_a_regular_file); size <= max_file_bytes)
    text.reserve(size);
  char buffer[1 << 16];
  while (const size_t count = std::fread(buffer, 1, sizeof buffer, file.get())) {
    text.append(buffer, count);
    if (text.size() > max_file_bytes) throw InputError({path}, "the file is larger than the limit of 1 GiB");
  }
  if (std::ferror(file.get())) throw InputError({path}, std::strerror(errno));
  return add(path, std::move(text));
}

SourceFile SourceStore::map(const std::string& path) {
  std::error_code not_a_regular_file;
  const size_t size = std::filesystem::file_size(path, not_a_regular_file);
  const int file = size >= least_mapped_bytes && size <= max_file_bytes ? open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return read(path);
  void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED) return read(path);
  const std::shared_ptr<void> mapping(bytes, [size](void* start) { munmap(start, size); });
  const std::string_view text(static_cast<const char*>(bytes), size);
  if (text.starts_with(byte_order_mark) || text.find('\r') != std::string::npos) return add(path, std::string(text));
  mappings_.push_back(mapping);
  return {strings_.emplace_back(path), text};
}

SourceFile SourceStore::add(std::string name, std::string text) {
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.find('\r') != std::string::npos) text = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  return {strings_.emplace_back(std::move(name)), strings_.emplace_back(std::move(text))};
}

SourcePosition advance(SourcePosition start, std::string_view text, size_t offset) {
  text = text.substr(0, offset);
  if (const size_t last_end = text.rfind('\n'); last_end != std::string_view::npos) {
    start.line += count_line_ends(text);
    start.column = 1;
    text.remove_prefix(last_end + 1);
  }
  start.column += text.size();
  return start;
}

}  // namespace assay
