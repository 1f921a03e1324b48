// Declares a subcommand's options. It keeps CLI11, which is slow to compile, out of every file but main.cpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace assay {

// What a subcommand does with a path.
enum class PathUse : uint8_t {
  Input,
  Output,  // A report or an object.
  Case,    // It writes a .ssa file there, which may be the one that it read.
  Folder,  // It writes files into it.
};

// A name is "--long", "-s,--long", or "WORD" for a positional argument. A bad value is refused with status 2, and so
// is an empty one, which is what an unset shell variable gives.
class Options {
 public:
  virtual ~Options() = default;

  virtual void flag(const std::string& name, bool& value, const std::string& help) = 0;
  virtual void text(const std::string& name, std::string& value, const std::string& help, bool required = false) = 0;
  // A path that cannot be written, or only at the cost of an input, is refused before any work is done.
  virtual void path(const std::string& name, std::string& value, PathUse use, const std::string& help) = 0;
  // Paths of inputs. A positional takes any number of words; an option takes one each time that it is given.
  virtual void texts(const std::string& name, std::vector<std::string>& values, const std::string& help,
                     bool required = false) = 0;
  virtual void list(const std::string& name, std::vector<std::string>& values, const std::string& help) = 0;  // a,b,c
  virtual void number(const std::string& name, std::optional<uint64_t>& value, uint64_t least, uint64_t most,
                      const std::string& help) = 0;
  // The words after `--`, exactly as they were given.
  virtual void command(std::vector<std::string>& words, const std::string& help) = 0;
  // In seconds, from 90, 500ms, 60s, 5m or 1h30m.
  virtual void duration(const std::string& name, std::optional<double>& seconds, const std::string& help) = 0;
};

}  // namespace assay
