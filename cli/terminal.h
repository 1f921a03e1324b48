// What is shown only to a person at a terminal: a line of progress, and colour.
#pragma once

#include <cstdio>
#include <string>

namespace assay {

// Replaces the last line of progress on standard error. An empty one clears it.
void show_progress_line(const std::string& text);

enum class Colour : char { Red = '1', Green = '2', Yellow = '3' };
// Colours the first line, unless NO_COLOR is set or the stream is no terminal.
std::string with_first_line_in(Colour colour, std::string text, FILE* stream);

}  // namespace assay
