// The hash-match protocol, which gossahash drives: a variable chooses functions by how their names' hashes end.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

std::string hash_digits(std::string_view text);  // Its SHA-1, as 160 binary digits, high bit first.

class HashMatch {
 public:
  // Reads the variable, and those with 0, 1, ... after its name. Raises InputError for a malformed value.
  explicit HashMatch(const std::string& variable);

  bool is_set() const { return is_set_; }

  struct Answer {
    bool on;
    std::string log_line;  // Empty if there is nothing to log.
  };
  Answer ask(std::string_view name) const;

 private:
  struct Suffix {
    std::string digits;
    std::string variable;  // That it is logged under.
  };

  void read_list(const std::string& variable, std::string_view list);

  bool is_set_ = false;
  std::vector<Suffix> suffixes_;
  std::vector<std::string> excluded_;
};

// Appends it to the file that GSHS_LOGFILE names, or else prints it: to standard error if ASSAYLOG is `stderr`, and
// otherwise to standard output. Raises InputError if the file cannot be written.
void log_hash_match(const std::string& line);

}  // namespace assay
