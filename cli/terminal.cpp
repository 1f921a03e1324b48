// Progress needs no escape sequences, so it works on any terminal.
#include "cli/terminal.h"

#include <absl/strings/string_view.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace assay {

void show_progress_line(const std::string& text) {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return;
  const int width = (size.ws_col != 0 ? size.ws_col : 80) - 1;  // Writing in the last column may wrap.
  fmt::print(stderr, "\r{:{}.{}}\r", text, width, width);
}

std::string with_first_line_in(Colour colour, std::string text, FILE* stream) {
  const auto variable = [](const char* name) { return absl::NullSafeStringView(std::getenv(name)); };
  if (isatty(fileno(stream)) == 0 || !variable("NO_COLOR").empty() || variable("TERM") == "dumb") return text;
  text.insert(std::min(text.find('\n'), text.size()), "\033[0m");
  return fmt::format("\033[1;3{}m{}", static_cast<char>(colour), text);
}

}  // namespace assay
