// A job as one page that needs no script and no other file.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/job.h"
#include "reports/templates.h"

namespace assay {
namespace {

using kainjow::mustache::list;
using kainjow::mustache::object;
using Outcome = JobItem::Outcome;

constexpr double plot_width = 500, plot_height = 200;  // As in the template.
constexpr const char* outcome_names[] = {"passed", "failed", "known", "undecided"};

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line + "\n");
  return lines;
}

TemplateData side(const JobItem::Listing& listing, const JobItem::Listing& other) {
  const std::vector<std::string> other_lines = lines_of(other.text);
  const std::set<std::string> kept(other_lines.begin(), other_lines.end());
  list lines;
  for (const std::string& line : lines_of(listing.text))
    lines.emplace_back(object{{"text", line}, {"changed", !kept.contains(line)}});
  return object{{"title", listing.title}, {"lines", lines}};
}

TemplateData entry(const JobItem& item) {
  const bool is_plain = item.outcome == Outcome::Passed || item.outcome == Outcome::Undecided;
  return object{{"outcome", outcome_names[static_cast<size_t>(item.outcome)]},
                {"open", item.outcome == Outcome::Failed},
                {"label", is_plain                         ? item.verdict
                          : item.outcome == Outcome::Known ? "known"
                                                           : "new"},
                {"headline", item.headline},
                {"detail", item.detail},
                {"has_sides", !item.before.text.empty() || !item.after.text.empty()},
                {"sides", list{side(item.before, item.after), side(item.after, item.before)}}};
}

// From zero to a round number, in at most five steps.
class Axis {
 public:
  Axis(double greatest, double start, double end) : start_(start), end_(end) {
    greatest = std::max(greatest, 1e-3);
    const double unit = std::pow(10, std::floor(std::log10(greatest / 5)));
    for (const double multiple : {10, 5, 2, 1}) {
      if (5 * multiple * unit >= greatest) step_ = multiple * unit;
    }
    steps_ = static_cast<int>(std::ceil(greatest / step_));
  }

  std::string place(double value) const {
    return fmt::format("{:.1f}", start_ + (end_ - start_) * value / (step_ * steps_));
  }

  list ticks() const {
    list ticks;
    for (int i = 0; i <= steps_; ++i)
      ticks.emplace_back(object{{"at", place(i * step_)}, {"text", fmt::format("{:.7g}", i * step_)}});
    return ticks;
  }

 private:
  double start_, end_, step_ = 1;
  int steps_;
};

TemplateData drawing(const JobPlot& plot) {
  double last = 0, greatest = 0;
  for (const JobPlot::Series& series : plot.series) {
    for (const auto& [x, y] : series.points) last = std::max(last, x), greatest = std::max(greatest, y);
  }
  const Axis across(last, 0, plot_width);
  const Axis up(greatest, plot_height, 0);
  list lines;
  for (const JobPlot::Series& series : plot.series) {
    std::string points;
    for (const auto& [x, y] : series.points) points += fmt::format("{},{} ", across.place(x), up.place(y));
    const std::string colour = fmt::format("hsl({} 65% 50%)", (210 + 137 * lines.size()) % 360);
    lines.emplace_back(object{{"label", series.label}, {"points", points}, {"colour", colour}});
  }
  return object{{"title", plot.title},
                {"x_ticks", across.ticks()},
                {"y_ticks", up.ticks()},
                {"series", lines},
                {"has_key", lines.size() > 1}};
}

TemplateData grid(const JobTable& table) {
  list rows;
  for (const std::vector<std::string>& row : table.rows)
    rows.emplace_back(object{{"cells", list(row.begin(), row.end())}});
  return object{{"title", table.title},
                {"open", !table.is_folded},
                {"columns", list(table.columns.begin(), table.columns.end())},
                {"rows", rows}};
}

}  // namespace

std::string to_html(const JobReport& job) {
  list items, plots, tables;
  for (const Outcome outcome : {Outcome::Failed, Outcome::Known, Outcome::Undecided, Outcome::Passed}) {
    for (const JobItem& item : job.items) {
      if (item.outcome == outcome && (outcome != Outcome::Passed || !item.detail.empty())) items.push_back(entry(item));
    }
  }
  for (const JobPlot& plot : job.plots) plots.push_back(drawing(plot));
  for (const JobTable& table : job.tables) tables.push_back(grid(table));
  const auto count = [&](Outcome outcome) { return std::ranges::count(job.items, outcome, &JobItem::outcome); };
  const Outcome worst = count(Outcome::Failed) != 0      ? Outcome::Failed
                        : count(Outcome::Undecided) != 0 ? Outcome::Undecided
                                                         : Outcome::Passed;
  const char* name = outcome_names[static_cast<size_t>(worst)];
  return render("job_page.html",
                object{{"command", job.command},
                       {"outcome", name},
                       {"state", worst == Outcome::Passed ? name : fmt::format("{} {}", count(worst), name)},
                       {"summary", job.summary},
                       {"items", items},
                       {"plots", plots},
                       {"tables", tables}});
}

}  // namespace assay
