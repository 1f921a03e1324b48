// Reads files and formats positions.
#include "backend/source/source.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

namespace assay {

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

SourceFile SourceStore::add(std::string name, std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\r') != std::string::npos) text = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  return {strings_.emplace_back(std::move(name)), strings_.emplace_back(std::move(text))};
}

SourcePosition advance(SourcePosition start, std::string_view text, size_t offset) {
  text = text.substr(0, offset);
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    ++start.line;
    start.column = 1;
  }
  start.column += text.size();
  return start;
}

}  // namespace assay
