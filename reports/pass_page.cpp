// Fills in pass_page.html, whose script draws the rest.
#include "reports/pass_page.h"

#include "reports/templates.h"

namespace assay {

std::string to_html(const std::string& target, const std::vector<PassHistory>& functions) {
  TemplateData sections(TemplateData::type::list);
  for (const PassHistory& history : functions) {
    TemplateData columns(TemplateData::type::list);
    const PassColumn* previous = nullptr;
    for (const PassColumn& column : history.columns) {
      TemplateData entry("pass", column.pass);
      if (previous == nullptr || previous->text != column.text) entry.set("text", column.text);
      columns.push_back(entry);
      previous = &column;
    }
    TemplateData section("function", history.function);
    section.set("columns", columns);
    sections.push_back(section);
  }
  TemplateData page("target", target);
  page.set("functions", sections);
  page.set("script", template_named("pass_page.js"));
  return render("pass_page.html", page);
}

}  // namespace assay
