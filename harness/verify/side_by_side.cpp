#include "harness/verify/side_by_side.hpp"

#include <fmt/format.h>

#include "harness/execute/batch_scheduler.hpp"
#include "harness/job/resolve.hpp"
#include "support/error.hpp"

namespace cc {
const Resource& shown_image(const Job& job) {
  for (auto kernel = job.kernels.rbegin(); kernel != job.kernels.rend(); ++kernel) {
    for (const Binding& binding : kernel->main.shader->interface.bindings) {
      const Resource* resource = bound_resource(job.resources, *kernel->pass, binding);
      if (binding.writes && resource != nullptr && resource->image &&
          resource->image->shape == Shape{.dimensions = 2} &&
          !resource->image->format->scalar.is_integer())
        return *resource;
    }
  }
  throw InputError("--show needs a 2D image of floats or normalised values, and {} writes none",
                   job.workload->name);
}

namespace {

/// For each texel, the largest gap between the first image and another in any channel.
std::vector<float> gaps_between(const Resource& resource, const std::vector<Bytes>& images) {
  const Cells cells =
      cells_of(resource.final_layout, resource.image.value_or(ImageSpec{}).level_bytes(0));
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

}  // namespace

void show_side_by_side(SessionPool& pool, const Trial& trial,
                       const std::vector<std::string>& titles,
                       const std::function<void(const std::string&, bool)>& say) {
  const Job job =
      resolve(*trial.workload,
              params_at(*trial.workload, trial.point, scale_for(*trial.workload, *trial.device)),
              pool.shaders());
  const Resource& resource = shown_image(job);
  const ImageSpec spec = resource.image.value_or(ImageSpec{});

  std::vector<std::unique_ptr<LoadedJob>> jobs;
  std::vector<Bytes> images;
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < trial.cases.size(); ++i) {
    const Case& which = trial.cases[i];
    try {
      if (!which.failure.empty()) throw Unsupported("{}", which.failure);
      auto loaded = std::make_unique<LoadedJob>(pool.session(trial, *which.backend),
                                                Settings{which.axes}, pool.contents());
      loaded->load(job);
      loaded->restore();
      BatchScheduler(*loaded).iterate();
      images.push_back(loaded->read(resource));
      shown.push_back(titles.at(i));
      jobs.push_back(std::move(loaded));
    } catch (const Unsupported& error) {
      say(fmt::format("{} is left out: {}", which.backend->api.title, error.what()), false);
    }
  }
  const auto host = std::ranges::find_if(
      jobs, [](const auto& loaded) { return loaded->session().traits().has_window; });
  if (host == jobs.end())
    throw Error("--show needs OpenGL and a display, and the workload must run there");
  Device& screen = (*host)->session().device();

  std::vector<std::unique_ptr<Storage>> uploads;
  std::vector<Storage*> panels;
  const auto upload = [&](const ImageSpec& shape, ByteView texels) {
    panels.push_back(uploads.emplace_back(screen.create_image(shape)).get());
    panels.back()->write(texels);
  };
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (&jobs[i]->session().device() == &screen) {
      panels.push_back(&jobs[i]->storage(resource));
    } else {
      upload(spec, images[i]);
    }
  }
  std::vector<float> gaps = gaps_between(resource, images);
  const float largest = std::ranges::max(gaps);
  for (float& gap : gaps) gap = gap == largest ? static_cast<float>(gap > 0) : gap / largest;
  upload({.size = spec.size, .format = find_image_format("r32f")}, std::as_bytes(std::span(gaps)));
  const std::string title =
      fmt::format("{}: {} | difference ({})", resource.name, fmt::join(shown, " | "),
                  largest == 0 ? "none" : fmt::format("full red is {:.3g}", largest));
  screen.show(title, panels, [&] { say(title, true); });
}

}  // namespace cc
