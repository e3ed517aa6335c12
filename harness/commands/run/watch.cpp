#include "harness/commands/run/watch.hpp"

#include <thread>

#include "harness/catalog/dependencies.hpp"
#include "harness/cli/selection.hpp"
#include "harness/commands/run/measuring.hpp"
#include "harness/report/text/diff_document.hpp"
#include "support/error.hpp"
#include "support/os/file_watch.hpp"

namespace cc {
namespace {

class Watcher {
public:
  Watcher(Context& context, const OpenWorkloads& open)
      : context_(context), open_(open), roots_(context.options.files) {
    for (const Registration& registered : context.isolation.catalog) {
      if (!is_built_in(registered.file)) roots_.push_back(registered.file);
    }
    if (std::ranges::none_of(roots_, is_file))
      throw InputError("--watch needs a shader or a workload file that exists");
  }

  void run() {
    inventory_ = context_.inventory();
    context_.catch_interrupts();
    const auto is_ended = context_.isolation.interrupted;
    // A save makes the run in hand pointless, and is the way out of a hang.
    context_.isolation.interrupted = [&] { return is_ended() || files_.changed(); };
    while (!is_ended()) {
      files_.settle();
      run_once();
      if (!context_.isolation.interrupted()) say("Watching for a save; Ctrl-C ends it.");
      while (!context_.isolation.interrupted())
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
      if (const auto file = files_.changed()) say(file->generic_string() + " changed.");
    }
    context_.isolation.interrupted = is_ended;
  }

private:
  void say(const std::string& text) {
    Document document;
    document.heading(text);
    prints_tables(context_.options) ? context_.terminal.print(document)
                                    : context_.terminal.complain("note", text);
  }

  void run_once() {
    const Options& options = context_.options;
    for (const Path& root : roots_) files_.add(files_behind(root, options.shader.include_dirs));
    for (const Path& link : options.shader.links)
      files_.add(files_behind(link, options.shader.include_dirs));
    context_.shaders.clear();
    try {
      const std::vector<Workload> workloads = open_();
      for (const Workload& workload : workloads) {
        if (!workload.variant.shader.empty())
          files_.add(files_behind(workload.variant.shader, workload.search_path()));
      }
      RunTrials request{.trials = select_trials(options, workloads, inventory_, context_.shaders),
                        .options = options.run};
      auto outputs = std::make_unique<TemporaryFolder>();
      request.options.previous_outputs = last_outputs_->path();
      request.options.current_outputs = outputs->path();
      std::ranges::for_each(request.trials, [&](Trial& trial) { keep_first_size(trial); });
      const Results results =
          measure(context_, inventory_, request, first_ ? Preamble::omitted : Preamble::shown);
      if (results.interrupted || std::ranges::none_of(results.rows, &Row::ok)) return;
      remember(results);
      last_outputs_ = std::move(outputs);
    } catch (const OverwriteRefused&) {
      // No save can put this right.
      throw;
    } catch (const InputError& error) {
      context_.terminal.complain("error", error.what());
    } catch (const Unsupported& error) {
      context_.terminal.complain("error", error.what());
    }
  }

  /// A guessed size that grew further would be other work.
  void keep_first_size(Trial& trial) const {
    const std::optional<Growth>& growth = trial.workload->growth;
    if (!growth || !first_) return;
    for (const Row& row : first_->rows) {
      if (row.workload == trial.workload->name && row.device == trial.device->id &&
          row.params.contains(growth->param))
        trial.point.requested.try_emplace(growth->param, row.params.at(growth->param));
    }
  }

  void remember(const Results& results) {
    if (first_ && last_ && prints_tables(context_.options))
      context_.terminal.print(
          watch_document(diff_results(*first_, results, 0), diff_results(*last_, results, 0)));
    if (!first_) first_ = results;
    last_ = results;
  }

  Context& context_;
  const OpenWorkloads& open_;
  std::vector<Path> roots_;
  DeviceInventory inventory_;
  FileWatch files_;
  std::optional<Results> first_;
  std::optional<Results> last_;
  std::unique_ptr<TemporaryFolder> last_outputs_ = std::make_unique<TemporaryFolder>();
};

}  // namespace

int watch(Context& context, const OpenWorkloads& open) {
  Watcher(context, open).run();
  return 0;
}

}  // namespace cc
