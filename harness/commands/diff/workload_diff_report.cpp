#include "harness/commands/diff/workload_diff_report.hpp"

#include <fmt/ranges.h>

#include "harness/explain/trial_profile.hpp"
#include "harness/report/html/html.hpp"
#include "harness/report/text/junit.hpp"
#include "harness/results/json.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Passes that do the same work. One side may repeat a pass where the other has several.
struct PassGroup {
  std::vector<std::string> shaders;
  std::vector<std::string> second_shaders;
  std::array<std::vector<std::string>, 2> labels;

  std::string title(std::size_t side) const {
    const std::vector<std::string>& all = labels.at(side);
    return all.size() == 1 ? all.front() : fmt::format("{} to {}", all.front(), all.back());
  }
};

std::vector<PassGroup> pass_groups(const std::vector<PassPair>& pairs) {
  std::vector<PassGroup> groups;
  for (const PassPair& pair : pairs) {
    PassGroup joined;
    const auto join = [&](const PassGroup& part) {
      for (const std::string& shader : part.shaders) add_once(joined.shaders, shader);
      for (const std::string& shader : part.second_shaders) add_once(joined.second_shaders, shader);
      for (std::size_t side = 0; side < 2; ++side) {
        for (const std::string& label : part.labels.at(side))
          add_once(joined.labels.at(side), label);
      }
    };
    std::erase_if(groups, [&](const PassGroup& group) {
      const bool shares_a_pass = std::ranges::count(group.labels[0], pair.first) +
                                     std::ranges::count(group.labels[1], pair.second) !=
                                 0;
      if (shares_a_pass) join(group);
      return shares_a_pass;
    });
    join({.shaders = {pair.shader},
          .second_shaders = {pair.second_shader},
          .labels = {{{pair.first}, {pair.second}}}});
    groups.push_back(joined);
  }
  return groups;
}

std::optional<double> group_time(const DiffOutcome& outcome, const PassGroup& group,
                                 std::size_t side) {
  if (side >= outcome.rows.size() || !outcome.rows[side].ok()) return std::nullopt;
  double time = 0;
  for (const std::string& label : group.labels.at(side)) {
    const std::vector<double>* samples = pass_samples(outcome.rows[side], label);
    if (samples == nullptr || samples->empty()) return std::nullopt;
    time += median(*samples);
  }
  return time;
}

Document diff_verdict(const DiffOutcome& outcome) {
  const auto& [first, second] = outcome.sides;
  Document document;
  const std::string how = fmt::format("Both were replayed on {}.", api_title(outcome.diff.api));
  if (outcome.diff.difference.empty()) {
    document.text(fmt::format("{} and {} compute the same. {}", first, second, how));
  } else {
    const FirstDifference& found = outcome.diff.difference.front();
    document.text(fmt::format("{} and {} first differ at {}.", first, second, found.message));
    document.text(fmt::format("As a result, {}. {}", found.effect, how));
  }
  return document;
}

/// One line of the passes side by side.
struct PairedPasses {
  std::array<std::string, 2> passes;
  std::array<std::string, 2> times;
  JunitTest::Outcome outcome = JunitTest::Outcome::passed;
};

std::vector<PairedPasses> paired_passes(const DiffOutcome& outcome) {
  std::vector<PairedPasses> lines;
  for (const PassGroup& group : pass_groups(outcome.diff.pairs)) {
    PairedPasses& line = lines.emplace_back();
    for (std::size_t side = 0; side < 2; ++side) {
      line.passes.at(side) =
          fmt::format("{}, {}", group.title(side),
                      fmt::join(side == 0 ? group.shaders : group.second_shaders, ", "));
      if (const auto time = group_time(outcome, group, side))
        line.times.at(side) =
            fmt::format("{} on {}", format_time(*time), api_title(outcome.rows.at(side).api));
    }
  }
  for (const PassPair& pair : outcome.diff.later_pairs)
    lines.push_back(
        {.passes = {pair.first.empty() ? "missing" : pair.first + ", " + pair.shader,
                    pair.second.empty() ? "missing" : pair.second + ", " + pair.second_shader},
         .outcome = &pair == outcome.diff.later_pairs.data() ? JunitTest::Outcome::failure
                                                             : JunitTest::Outcome::skipped});
  if (!outcome.diff.difference.empty() && outcome.diff.later_pairs.empty())
    lines.push_back({.passes = {"the last copies and clears", "the last copies and clears"},
                     .outcome = JunitTest::Outcome::failure});
  return lines;
}

std::string passes_html(const DiffOutcome& outcome) {
  std::string html = fmt::format(
      R"(<div class="scroll" tabindex="0"><table id="passes"><thead><tr><th>{}</th><th>{}</th><th>Results</th></tr></thead><tbody>)",
      markup_text(outcome.sides[0]), markup_text(outcome.sides[1]));
  for (const PairedPasses& line : paired_passes(outcome)) {
    const bool differs = line.outcome == JunitTest::Outcome::failure;
    html += differs ? R"(<tr class="fault">)" : "<tr>";
    for (std::size_t side = 0; side < 2; ++side)
      html += fmt::format("<td>{}<small>{}</small></td>", markup_text(line.passes.at(side)),
                          markup_text(line.times.at(side)));
    html += fmt::format("<td>{}</td></tr>\n", differs ? "differ"
                                              : line.outcome == JunitTest::Outcome::passed
                                                  ? "equal"
                                                  : "not compared");
  }
  return html + "</tbody></table></div>\n";
}

}  // namespace

std::string workload_diff_json(const DiffOutcome& outcome) {
  Json json = {{"first_difference", nullptr},
               {"sides", outcome.sides},
               {"api", outcome.diff.api},
               {"passes", Json::array()},
               {"warnings", outcome.diff.warnings}};
  for (const FirstDifference& first : outcome.diff.difference)
    json["first_difference"] = {{"pass", first.pass},
                                {"cause", name_of(first.cause)},
                                {"name", first.name},
                                {"message", first.message},
                                {"effect", first.effect}};
  for (const PassGroup& group : pass_groups(outcome.diff.pairs)) {
    Json& entry =
        json["passes"].emplace_back(Json{{"shaders", group.shaders}, {"labels", group.labels}});
    for (std::size_t side = 0; side < outcome.rows.size(); ++side) {
      const std::optional<double> time = group_time(outcome, group, side);
      entry["apis"].push_back(outcome.rows[side].api);
      entry["times"].push_back(time ? Json(*time) : Json());
    }
  }
  return dump(json, 2) + "\n";
}

Document workload_diff_document(const DiffOutcome& outcome) {
  Document document = diff_verdict(outcome);
  if (!outcome.rows.empty()) {
    Table table{.header = {"shader"}, .alignment = "llrlr"};
    for (std::size_t side = 0; side < 2; ++side)
      table.header.insert(table.header.end(), {outcome.sides.at(side),
                                               "time on " + api_title(outcome.rows.at(side).api)});
    for (const PassGroup& group : pass_groups(outcome.diff.pairs)) {
      const auto time = [&](std::size_t side) {
        const std::optional<double> nanoseconds = group_time(outcome, group, side);
        return nanoseconds ? format_time(*nanoseconds) : status_word(outcome.rows.at(side));
      };
      table.lines.push_back({fmt::format("{}", fmt::join(group.shaders, ", ")), group.title(0),
                             time(0), group.title(1), time(1)});
    }
    document.table(table);
  }
  for (const std::string& warning : outcome.diff.warnings) document.item(warning);
  return document;
}

std::string workload_diff_page(const DiffOutcome& outcome) {
  const auto& [first, second] = outcome.sides;
  const std::string title = fmt::format("{} against {}", first, second);
  Document verdict = diff_verdict(outcome);
  for (const std::string& warning : outcome.diff.warnings) verdict.item(warning);
  std::string html =
      fmt::format(R"(<h1>{}</h1><div class="verdict{}">{}</div>)", markup_text(title),
                  outcome.diff.difference.empty() ? "" : " faulty", verdict.to_html(2));
  for (const ImageDifference& image : outcome.diff.images) {
    html += fmt::format(R"(<h2>{}</h2><p>{}</p><div class="pictures">)", markup_text(image.title),
                        markup_text(image.caption));
    for (std::size_t i = 0; i < image.pictures.size(); ++i)
      html += fmt::format(
          R"(<figure><figcaption>{0}</figcaption><img alt="{0}" src="{1}"></figure>)",
          markup_text(i < 2 ? outcome.sides.at(i) : "The difference"), image.pictures.at(i));
    html += "</div>\n";
  }
  if (!outcome.diff.difference.empty() && outcome.diff.images.empty())
    html +=
        "<p>There are no pictures, since no image differs in the texels and channels that both "
        "sides have.</p>";
  return static_page(title, html + "<h2>The passes</h2>" + passes_html(outcome), "diff.css");
}

std::string workload_diff_junit(const DiffOutcome& outcome) {
  std::vector<JunitTest> tests;
  std::vector<std::string> names;
  for (const PairedPasses& line : paired_passes(outcome)) {
    JunitTest& test = tests.emplace_back(JunitTest{
        .group = fmt::format("{} against {}", outcome.sides[0], outcome.sides[1]),
        .name = add_distinct(names, fmt::format("{} against {}", line.passes[0], line.passes[1])),
        .outcome = line.outcome,
        .message = "An earlier pass differs."});
    if (line.outcome != JunitTest::Outcome::failure) continue;
    const FirstDifference& found = outcome.diff.difference.front();
    test.message = fmt::format("{}. As a result, {}.", found.message, found.effect);
  }
  if (!tests.empty()) tests.front().output = outcome.diff.warnings;
  return junit_xml("diff", tests);
}

}  // namespace cc
