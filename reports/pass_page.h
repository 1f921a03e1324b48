// The page that shows functions as each pass leaves them.
#pragma once

#include <string>
#include <vector>

namespace assay {

struct PassColumn {
  std::string pass;
  std::string text;  // The function, in the text format.
};

struct PassHistory {
  std::string function;
  std::vector<PassColumn> columns;
};

// One self-contained HTML page.
std::string to_html(const std::string& target, const std::vector<PassHistory>& functions);

}  // namespace assay
