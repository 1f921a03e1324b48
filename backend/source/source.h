// Text that Assay reads, positions in it, and the error that bad input raises.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Both views point into the program itself or into a SourceStore.
struct SourceFile {
  std::string_view name;
  std::string_view text;
};

// Lines and columns count from 1; 0 means unknown.
struct SourcePosition {
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
};

// A piece of a file, and where it starts.
struct SourceText {
  std::string text;
  SourcePosition position;
};

std::string to_string(const SourcePosition& position);

// Bad input or usage, or a missing tool: the user's to fix. what() reads "file:line:column: cause".
class InputError : public std::runtime_error {
 public:
  InputError(const SourcePosition& position, std::string_view cause);
  explicit InputError(const std::string& cause) : std::runtime_error(cause) {}
};

// Owns the text of files. It must outlive whatever was parsed from them.
class SourceStore {
 public:
  static constexpr size_t max_file_bytes = size_t{1} << 30;

  SourceFile read(const std::string& path);
  // As read, but a large file is mapped instead of copied, so it must not change while its text is in use.
  SourceFile map(const std::string& path);
  // Drops a byte order mark and carriage returns, so that no reader has to know about them.
  SourceFile add(std::string name, std::string text);

 private:
  std::deque<std::string> strings_;
  std::vector<std::shared_ptr<void>> mappings_;
};

// The position of text[offset], where text starts at `start`.
SourcePosition advance(SourcePosition start, std::string_view text, size_t offset);

}  // namespace assay
