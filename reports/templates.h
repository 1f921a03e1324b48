// Fills in the Mustache templates of this folder.
#pragma once

#include <kainjow/mustache.hpp>

namespace assay {

using TemplateData = kainjow::mustache::data;

std::string template_named(std::string_view name);  // "pass_page.html"
// Values are escaped for HTML and XML, and what neither can hold is replaced.
std::string render(std::string_view name, const TemplateData& data);

}  // namespace assay
