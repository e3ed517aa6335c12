// `compare profile` says how near the peak each pass is, and which lines hold it back.

#include "harness/commands/commands.hpp"
#include "harness/commands/profile/profile_report.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

class ProfileCommand final : public Subcommand {
public:
  ProfileCommand(CLI::App& root, OptionGroups& shared)
      : Subcommand(root, "profile",
                   "Show where the time goes, by pass and by line, and what to change") {
    shared.add_files(app_, "FILE", "A shader, a workload file or a built-in workload", 1, 1);
    shared.add_measuring(app_);
    shared.add_json(app_);
    shared.add_out(app_);
    app_.footer(
        "--out=NAME.html writes a page with a heat map of the source; .md and .json work "
        "too.\nExit status: 0 whatever it finds, 2 for bad input.");
  }

  int run(Context& context) override {
    const Options& options = context.options;
    const Workload workload = with_hashes(context.workloads()).front();
    const DeviceInventory inventory = context.optional_inventory();
    const PhysicalDevice no_device{.id = host_cpu_id, .name = "no device", .is_cpu = true};
    const PhysicalDevice& device = inventory.devices.empty()
                                       ? no_device
                                       : *select_devices(inventory.devices, options.device).front();
    const std::vector<Point> points =
        points_of(workload, options.overrides, options.quick, scale_for(workload, device));
    Trial trial{.workload = &workload,
                .point = points.back(),
                .device = &device,
                .cases = cases_for(device, options.backends, options.axes)};
    trial.point.in_sweep = false;
    if (points.size() > 1)
      context.terminal.complain(
          "warning",
          fmt::format("profile takes one point of a sweep, and took {}; --set chooses another",
                      format_params(trial.point.requested)));

    // --json is for standard output, so the extension of --out decides what goes there.
    const std::string extension = lower_case(options.out.extension().string());
    const bool prints_json = options.format == "json";
    const std::string format = extension == ".html" || extension == ".md" || extension == ".json"
                                   ? extension.substr(1)
                                   : (prints_json ? "json" : "table");
    const OutputKind kind = format == "json" ? OutputKind::profile_json : report_kind(format);
    context.approve_out(kind);
    const ProfileStudy study = study_profile(context.isolation, trial, options.run, context.shaders,
                                             context.terminal.progress_listener());
    const Document document = profile_document(study);
    if (!options.out.empty()) {
      context.warn_of_misleading_name(format);
      if (format == "html") context.deliver(kind, profile_page(study));
      if (format == "md") context.deliver(kind, document.to_markdown());
      if (format == "json") context.deliver(kind, profile_json(study));
      if (format == "table") context.deliver(kind, document.to_terminal(false));
    }
    prints_json ? context.terminal.print(profile_json(study)) : context.terminal.print(document);
    return 0;
  }
};

}  // namespace

std::unique_ptr<Subcommand> profile_command(CLI::App& root, OptionGroups& shared) {
  return std::make_unique<ProfileCommand>(root, shared);
}

}  // namespace cc
