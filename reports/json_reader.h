// Reads a JSON file, and turns what is wrong with it into an InputError.
#pragma once

#include <nlohmann/json.hpp>

#include "backend/source/source.h"

namespace assay {

// `read` takes the parsed file. `what` completes "this is not".
template <typename Reader>
auto read_json(const SourceFile& file, std::string_view what, Reader read) {
  using Parsed = nlohmann::ordered_json;
  constexpr int max_depth = 32;
  const auto refuse = [&](const SourcePosition& position, std::string_view why) {
    return InputError(position, "this is not " + std::string(what) + ": " +
                                    std::string(why.substr(why.find(']') + 1 + why.starts_with('['))));
  };
  try {
    return read(Parsed::parse(file.text, [&](int depth, Parsed::parse_event_t, Parsed&) {
      if (depth > max_depth) throw refuse({file.name, 1, 1}, "it is nested too deeply");
      return true;
    }));
  } catch (const Parsed::parse_error& error) {
    throw refuse(advance({file.name, 1, 1}, file.text, std::min(error.byte - 1, file.text.size())), "it is not JSON");
  } catch (const Parsed::exception& error) {
    throw refuse({file.name, 1, 1}, error.what());
  }
}

}  // namespace assay
