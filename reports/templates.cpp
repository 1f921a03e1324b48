// The templates are embedded in the program.
#include "reports/templates.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "backend/source/source.h"
#include "reports/finding_json.h"

namespace assay {

std::span<const SourceFile> report_templates();

std::string template_named(std::string_view name) {
  return std::string(std::ranges::find(report_templates(), name, &SourceFile::name)->text);
}

std::string render(std::string_view name, const TemplateData& data) {
  std::string text = kainjow::mustache::mustache(template_named(name)).render(data);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  return Json::parse(to_text(Json(text), -1));  // The trip leaves valid UTF-8.
}

}  // namespace assay
