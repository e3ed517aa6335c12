// `compare port` measures what moving a workload from OpenGL to Vulkan would change.

#include "harness/barriers/barrier_wording.hpp"
#include "harness/commands/commands.hpp"
#include "harness/commands/port/port_report.hpp"
#include "harness/report/text/junit.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string port_page(const PortStudy& study, const PortFindings& findings) {
  std::vector<Results> all = {
      {.tool_version = COMPARE_VERSION, .devices = {*study.device}, .rows = study.main}};
  for (const Rows& rows : study.sweep) {
    // A sweep of the user's own includes the main point.
    if (!rows.empty() && !study.main.empty() &&
        rows.front().requested != study.main.front().requested)
      std::ranges::copy(rows, std::back_inserter(all.front().rows));
  }
  return html_report(make_report(all, {}), port_sections(study, findings, true));
}

/// Each API's case, and each of the program's own barriers that was judged.
std::string port_junit(const PortStudy& study) {
  const std::vector<Results> all = {
      {.interrupted = study.interrupted, .devices = {*study.device}, .rows = study.main}};
  std::vector<JunitTest> tests = case_tests(make_report(all, {}));
  std::vector<std::string> names;
  for (const BarrierReview& review : study.own_barriers.list) {
    if (!review.is_judged && review.missing.empty()) continue;
    tests.push_back({.group = study.job.workload->name,
                     .name = add_distinct(names, "the barrier before " + review.before),
                     .outcome = review.missing.empty() ? JunitTest::Outcome::passed
                                                       : JunitTest::Outcome::failure,
                     .message = barrier_advice(review),
                     .location = review.where});
  }
  return junit_xml("port", tests);
}

class PortCommand final : public Subcommand {
public:
  PortCommand(CLI::App& root, OptionGroups& shared)
      : Subcommand(root, "port", "Study what moving from OpenGL to Vulkan would change") {
    shared.add_files(app_, "FILE", "A shader, a workload file or a built-in workload", 1, 1);
    shared.add_measuring(app_);
    add_choice(app_, "--format", {"table", "md", "json", "html", "xml"},
               "The default follows the extension of --out", into(shared.options().format));
    shared.add_out(app_);
  }

  bool writes_junit(const Options& options) const override {
    return options.format.empty() ? options.out.extension() == ".xml" : options.format == "xml";
  }

  int run(Context& context) override {
    const Options& options = context.options;
    const Workload workload = with_hashes(context.workloads()).front();
    const DeviceInventory inventory = context.inventory();
    const PhysicalDevice& device = *select_devices(inventory.devices, options.device).front();
    const std::string format = context.format({"md", "json", "html", "xml"});
    const OutputKind kind = format == "json" ? OutputKind::port_json : report_kind(format);
    context.approve_out(kind);
    context.catch_interrupts();
    const PortStudy study = study_port(context.isolation,
                                       {.workload = &workload,
                                        .device = &device,
                                        .backends = options.backends,
                                        .overrides = options.overrides,
                                        .quick = options.quick,
                                        .options = options.run},
                                       context.shaders, context.terminal.progress_listener());
    context.warn_of_misleading_name(format);
    const PortFindings findings = port_findings(study);
    const Document document = port_document(study, findings, false);
    if (format == "table" || !options.out.empty()) context.terminal.print(document);
    if (format == "md") context.deliver(kind, port_document(study, findings, true).to_markdown());
    if (format == "json") context.deliver(kind, port_json(study, findings));
    if (format == "html") context.deliver(kind, port_page(study, findings));
    if (format == "xml") context.deliver(kind, port_junit(study));
    if (format == "table" && !options.out.empty())
      context.deliver(kind, document.to_terminal(false));
    return std::ranges::any_of(study.main, &Row::ok) &&
                   std::ranges::none_of(study.main, &Row::is_fault) &&
                   study.own_barriers.missing() == 0
               ? 0
               : 1;
  }
};

}  // namespace

std::unique_ptr<Subcommand> port_command(CLI::App& root, OptionGroups& shared) {
  return std::make_unique<PortCommand>(root, shared);
}

}  // namespace cc
