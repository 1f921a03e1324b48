// Fills in pass_page.html, whose script draws the rest.
#include "reports/pass_page.h"

#include <algorithm>
#include <kainjow/mustache.hpp>

#include "backend/source/source.h"

namespace assay {

std::span<const SourceFile> report_templates();

namespace {

std::string template_named(std::string_view name) {
  return std::string(std::ranges::find(report_templates(), name, &SourceFile::name)->text);
}

}  // namespace

std::string to_html(const std::string& target, const std::vector<PassHistory>& functions) {
  using kainjow::mustache::data;
  data sections(data::type::list);
  for (const PassHistory& history : functions) {
    data columns(data::type::list);
    const PassColumn* previous = nullptr;
    for (const PassColumn& column : history.columns) {
      data entry("pass", column.pass);
      if (previous == nullptr || previous->text != column.text) entry.set("text", column.text);
      columns.push_back(entry);
      previous = &column;
    }
    data section("function", history.function);
    section.set("columns", columns);
    sections.push_back(section);
  }
  data page("target", target);
  page.set("functions", sections);
  page.set("script", template_named("reports/pass_page.js"));
  return kainjow::mustache::mustache(template_named("reports/pass_page.html")).render(page);
}

}  // namespace assay
