#include "harness/study/show.hpp"

#include <fmt/format.h>

#include "harness/measure/errand.hpp"
#include "harness/measure/pacer.hpp"
#include "harness/measure/worker.hpp"
#include "harness/report/phrases.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

const Resource& shown_image(const Job& job) {
  for (auto kernel = job.kernels.rbegin(); kernel != job.kernels.rend(); ++kernel) {
    for (const Binding& binding : kernel->main.shader->interface.bindings) {
      const Resource* resource = bound_resource(job.resources, *kernel->pass, binding);
      if (binding.writes && resource != nullptr && resource->image &&
          resource->image->shape == ImageShape::d2 && !resource->image->format->scalar.is_integer())
        return *resource;
    }
  }
  throw InputError("--show needs a 2D image of floats or normalised values, and {} writes none",
                   job.workload->name);
}

/// For each texel, the largest gap between the first image and another in any channel.
std::vector<float> gaps_between(const Resource& resource, const std::vector<Bytes>& images) {
  const Cells cells = cells_of(resource.final_layout, resource.size_bytes);
  std::vector<float> gaps(cells.elements);
  for (std::size_t texel = 0; texel < gaps.size(); ++texel) {
    for (const Cell& cell : cells.element) {
      const auto value = [&](const Bytes& image) {
        return load_value(&image[cell.offset + (texel * cells.stride)], cell.scalar);
      };
      for (const Bytes& image : images) {
        const bool one_is_nan = std::isnan(value(image)) != std::isnan(value(images.front()));
        gaps[texel] = std::max(
            gaps[texel], one_is_nan
                             ? HUGE_VALF
                             : static_cast<float>(std::abs(value(image) - value(images.front()))));
      }
    }
  }
  return gaps;
}

void run_and_show(const Trial& trial, const RunOptions& options, const Job& job,
                  const SendLine& say) {
  const Resource& resource = shown_image(job);
  const ImageSpec spec = resource.image.value_or(ImageSpec{});
  Worker worker(options);

  std::vector<std::unique_ptr<Rig>> rigs;
  std::vector<Bytes> images;
  std::vector<std::string> titles;
  for (const Case& which : trial.cases) {
    try {
      if (!which.failure.empty()) throw Unsupported("{}", which.failure);
      auto rig = std::make_unique<Rig>(worker.station(trial, *which.backend),
                                       with_axes({}, which.axes), worker.contents());
      rig->load(job);
      rig->restore();
      Pacer(*rig).iterate();
      images.push_back(rig->read(resource));
      titles.push_back(case_label(blank_row(trial, which)));
      rigs.push_back(std::move(rig));
    } catch (const Unsupported& error) {
      say(fmt::format("{} is left out: {}", api_title(which.backend->name), error.what()));
    }
  }
  const auto host = std::ranges::find_if(
      rigs, [](const auto& rig) { return rig->station().traits().has_window; });
  if (host == rigs.end())
    throw Error("--show needs OpenGL and a display, and the workload must run there");
  Device& screen = (*host)->station().device();

  std::vector<std::unique_ptr<Storage>> uploads;
  std::vector<Storage*> panels;
  const auto upload = [&](const ImageSpec& shape, ByteView texels) {
    panels.push_back(uploads.emplace_back(screen.create_image(shape)).get());
    panels.back()->write(texels);
  };
  for (std::size_t i = 0; i < rigs.size(); ++i) {
    if (&rigs[i]->station().device() == &screen) {
      panels.push_back(&rigs[i]->storage(resource));
    } else {
      upload(spec, images[i]);
    }
  }
  std::vector<float> gaps = gaps_between(resource, images);
  const float largest = std::ranges::max(gaps);
  for (float& gap : gaps) gap = gap == largest ? static_cast<float>(gap > 0) : gap / largest;
  upload({.size = spec.size, .format = find_image_format("r32f")}, std::as_bytes(std::span(gaps)));
  const std::string title =
      fmt::format("{}: {} | difference ({})", resource.name, fmt::join(titles, " | "),
                  largest == 0 ? "none" : fmt::format("full red is {:.3g}", largest));
  screen.show(title, panels, [&] { say(title); });
}

}  // namespace

void show_outputs(const Trial& trial, const RunOptions& options,
                  const std::function<void(const std::string&)>& say) {
  const Job job = resolve(*trial.workload, params_at(*trial.workload, trial.point,
                                                     scale_for(*trial.workload, *trial.device)));
  const std::string opened = shown_image(job).name + ": ";
  Errand errand([&](const SendLine& send) { run_and_show(trial, options, job, send); });
  const Outcome outcome = errand.wait(options.timeout, [&](const std::string& line) {
    say(line);
    return line.starts_with(opened);
  });
  if (!outcome.failure.empty() && interrupting_signal() == 0) throw Error("{}", outcome.failure);
}

}  // namespace cc
