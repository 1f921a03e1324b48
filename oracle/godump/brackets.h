// Cuts up the compiler's text, in which types and names nest brackets and quote strings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay::godump {

// The first of `marks` that is outside all brackets and quotes, or the text's size.
size_t find_outside_brackets(std::string_view text, std::string_view marks);
// At each `mark` that is outside them, and without the spaces around each part. Empty text has no part.
std::vector<std::string_view> split_outside_brackets(std::string_view text, char mark);

bool skip_prefix(std::string_view& text, std::string_view prefix);  // Whether it was there.
std::string_view take_until(std::string_view& text, char mark);     // Takes the mark too, but does not give it.
std::optional<int64_t> to_integer(std::string_view text, int base = 10);
std::string unquoted(std::string_view literal);  // Of what Go's %q prints. Raises Unmodelled.

}  // namespace assay::godump
