#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

#include "serve/web/standing.h"
#include "serve/web/views.h"
#include "serve/web/wording.h"

namespace tidemark::serve {
namespace {

constexpr std::size_t kRunsListed = 6;

// The plot's place within the viewBox of runs.html.
constexpr double kLeft = 56;
constexpr double kWidth = 484;
constexpr double kBottom = 128;
constexpr double kHeight = 116;

struct Run {
  Run(const Record& record, const Zone& zone)
      : seconds(parse_number<double>(record["seconds"].text).value_or(0)),
        rows(record["added"].integer() + record["changed"].integer() + record["deleted"].integer()),
        view{{"number", record["run"].text},
             {"command", record["command"].text},
             {"at", moment_text(instant_in(record["started_at"]).value_or(Instant{}), zone)},
             {"state", record["status"].text},
             {"took", record["seconds"].null() ? "" : seconds_text(seconds)},
             {"added", count_text(record["added"].integer())},
             {"changed", count_text(record["changed"].integer())},
             {"deleted", count_text(record["deleted"].integer())}} {}

  static std::string seconds_text(double count) {
    return length_text(Duration{std::llround(count * 1e6)});
  }

  double seconds;
  std::int64_t rows;
  Json view;
};

/// Heights are shares of the plot's.
struct Chart {
  std::string title;
  std::function<double(const Run&)> height_of;
  std::vector<std::pair<double, std::string>> marks;
};

Chart duration_chart(const std::vector<Run>& runs) {
  const double longest = std::max(std::ranges::max(runs, {}, &Run::seconds).seconds, 0.01);
  const double decade = std::pow(10, std::floor(std::log10(longest)));
  const double top = 2 * decade * std::ceil(longest / decade / 2);
  return {.title = "Duration",
          .height_of = [top](const Run& run) { return run.seconds / top; },
          .marks = {{0, "0"}, {0.5, Run::seconds_text(top / 2)}, {1, Run::seconds_text(top)}}};
}

/// Logarithmic, or a first load would flatten all that follows it.
Chart rows_chart(const std::vector<Run>& runs) {
  const auto digits = [](const Run& run) { return std::log10(static_cast<double>(run.rows) + 1); };
  const double half = std::max(std::ceil(digits(std::ranges::max(runs, {}, &Run::rows)) / 2), 1.0);
  const auto power = [](double exponent) {
    const Names suffixes{"", "k", "M", "G", "T", "P", "E"};
    const int zeros = static_cast<int>(exponent);
    return "1" + std::string(zeros % 3, '0') + suffixes.at(zeros / 3);
  };
  return {.title = "Rows added, changed or deleted",
          .height_of = [=](const Run& run) { return digits(run) / half / 2; },
          .marks = {{0, "0"}, {0.5, power(half)}, {1, power(2 * half)}}};
}

Json draw(const Chart& chart, const std::vector<Run>& runs) {
  const auto rounded = [](double length) { return std::round(length * 10) / 10; };
  const double pitch = kWidth / static_cast<double>(std::max<std::size_t>(runs.size(), 20));
  Json drawn{{"title", chart.title}, {"bars", Json::array()}, {"marks", Json::array()}};
  for (const auto [age, run] : runs | std::views::enumerate) {
    const double height = std::max(chart.height_of(run) * kHeight, 1.5);
    drawn["bars"].push_back(
        {{"x", rounded(kLeft + kWidth - (static_cast<double>(age + 1) * pitch))},
         {"y", rounded(kBottom - height)},
         {"width", rounded(pitch * 0.72)},
         {"height", rounded(height)},
         {"run", run.view}});
  }
  for (const auto& [height, text] : chart.marks)
    drawn["marks"].push_back({{"y", kBottom - (height * kHeight)}, {"text", text}});
  return drawn;
}

}  // namespace

Json runs_view(const Report& runs, const Zone& zone) {
  if (runs.rows.empty()) return {};
  std::vector<Run> all;
  for (const Row& row : runs.rows) all.emplace_back(Record(runs, row), zone);
  Json latest = Json::array();
  for (const Run& run : all | std::views::take(kRunsListed)) latest.push_back(run.view);
  return {{"charts", {draw(duration_chart(all), all), draw(rows_chart(all), all)}},
          {"span", fmt::format("{} since {}", count_text(std::ssize(all), "run"),
                               all.back().view["at"].get<std::string>())},
          {"latest", latest}};
}

}  // namespace tidemark::serve
