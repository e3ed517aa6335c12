// An access to an image, as each lane of a group makes it.

#include <bit>
#include <cmath>
#include <cstring>

#include "compiler/interpreter/ops/families.hpp"
#include "compiler/interpreter/ops/image_access.hpp"

namespace cc::check {

namespace {

/// GPUs filter with 8-bit weights, and may round either way when they store or decode a texel.
void perturb(const Group& group, const ImageFormat& format, Texel& texel) {
  if (group.variation.rounding == Rounding::nearest) return;
  if (format.scalar.is_integer() && !format.is_compressed()) return;
  const double least = format.scalar.is_normalised() || format.is_compressed() ? 1 : 0;
  for (double& value : std::span(texel).first(format.channels))
    value += group.variation.direction(std::bit_cast<Word>(value)) * 0x1p-8 *
             std::max(std::abs(value), least);
}

}  // namespace

/// One lane's inputs.
struct ImageAccess::Operands {
  Group& group;
  const Operation& self;
  const Value& types;
  Lane lane;

  Word bits(std::size_t i) const { return group.row(self.in[i])[lane]; }
  Signed whole(std::size_t i) const { return signed_value(bits(i), types[i].type); }
  float real(std::size_t i) const { return static_cast<float>(decode(bits(i), types[i].type)); }
  Resource& image() const { return group.resource(bits(image_input::image)); }
  TexelPlace place(std::size_t i) const { return {whole(i), whole(i + 1), whole(i + 2)}; }
  Coordinates reals(std::size_t i, std::size_t count) const {
    return {real(i), real(i + 1), real(i + 2), count == 4 ? real(i + 3) : 0};
  }
};

/// A texel that is named by whole coordinates.
struct ImageAccess::Found {
  std::optional<Range> bytes;
  TexelPlace at = {};
  Watch::Where where = {};
  Mark mark = 0;
};

ImageAccess::Found ImageAccess::find(const Operands& in, bool is_marked) const {
  Found found{.at = in.place(image_input::position)};
  if (is_marked)
    found.mark =
        in.group.used_mark(std::span(in.self.in).first(image_input::texel), in.lane, line_);
  const std::optional<Texture>& texture = in.image().texture;
  if (!texture) return found;
  for (std::size_t axis = 0; axis < found.at.size(); ++axis) {
    found.at[axis] = axis < texture->shape().coordinates()
                         ? found.at[axis] + in.whole(image_input::offsets + axis)
                         : 0;
    found.where[axis] = found.at[axis];
  }
  const Signed level = in.whole(image_input::level);
  if (const auto offset = texture->offset_of(level, found.at, in.whole(image_input::sample))) {
    found.bytes = {.first = *offset, .count = texture->format().texel_bytes()};
  } else if (found.mark == 0) {
    const Size3 size =
        static_cast<Word>(level) < texture->levels() ? texture->size(level) : Size3{};
    found.where[3] = in.bits(image_input::level) | in.bits(image_input::sample) << 32U;
    found.where[4] = size[0] | Word{size[1]} << 32U | Word{size[2]} << 48U;
    found.mark =
        in.group.faults.raise({.site = bounds_site_, .lane = in.lane, .values = found.where});
  }
  return found;
}

/// The channels that a format lacks are the same whatever became of the texel.
void ImageAccess::deliver(const Operands& in, const Texel& texel, Mark mark,
                          std::size_t channels) const {
  for (std::size_t i = 0; i < in.self.out.size(); ++i) {
    in.group.row(in.self.out[i])[in.lane] =
        result_.is_integer() && !std::isfinite(texel[i]) ? 0 : encode(texel[i], result_);
    in.group.set_mark(in.self.out[i], in.lane, i < channels ? mark : 0);
  }
}

void ImageAccess::run_fetch(Group& group, const Operation& self) const {
  const bool is_marked = group.is_marked(self.in);
  for (const Lane lane : group.lanes().list) {
    const Operands in{group, self, inputs_, lane};
    Found found = find(in, is_marked);
    Resource& image = in.image();
    if (!found.bytes || !image.texture) {
      deliver(in, {}, found.mark, 4);
      continue;
    }
    Texel texel = image.texture->load(found.bytes->first, found.at);
    if (image.texture->format().scalar.bits < 32) perturb(group, image.texture->format(), texel);
    if (found.mark == 0) found.mark = watch_.read(group, image, *found.bytes, lane, found.where);
    deliver(in, texel, found.mark, image.texture->format().channels);
  }
}

Texel ImageAccess::gathered(const Operands& in, Lookup& lookup) const {
  constexpr std::array<TexelPlace, 4> corners = {{{0, 1}, {1, 1}, {1, 0}, {0, 0}}};
  Texel all = {};
  for (std::size_t i = 0; i < all.size(); ++i) {
    TexelPlace offset = in.place(image_input::offsets + (has_four_offsets_ ? 3 * i : 0));
    for (std::size_t axis = 0; !has_four_offsets_ && axis < 2; ++axis)
      offset[axis] += corners[i][axis];
    all[i] = lookup.gather(in.reals(image_input::position, 4),
                           offset)[compares_ ? 0 : in.bits(image_input::reference) % 4];
  }
  return all;
}

Texel ImageAccess::sampled(const Operands& in, Lookup& lookup) const {
  const Coordinates at = in.reals(image_input::position, 4);
  return lookup.sample(at, in.place(image_input::offsets),
                       has_slopes_ ? lookup.level_of_detail(at, in.reals(image_input::slopes, 3),
                                                            in.reals(image_input::slopes + 3, 3))
                                   : in.real(image_input::level));
}

void ImageAccess::run_look_up(Group& group, const Operation& self) const {
  const bool is_marked = group.is_marked(self.in);
  std::vector<std::size_t> touched;
  for (const Lane lane : group.lanes().list) {
    const Operands in{group, self, inputs_, lane};
    Mark mark = is_marked ? group.used_mark(self.in, lane, line_) : 0;
    Resource& image = in.image();
    if (!image.texture) {
      deliver(in, {}, mark, 4);
      continue;
    }
    const std::size_t texel_bytes = image.texture->format().texel_bytes();
    touched.clear();
    Lookup lookup(*image.texture, group.resource(in.bits(image_input::sampler)).bound.view.sampler,
                  touched);
    if (compares_) lookup.compare_with(in.real(image_input::reference));
    lookup.displace(static_cast<float>(0x1p-8 * group.variation.direction(lane)));
    Texel texel = gathers_ ? gathered(in, lookup) : sampled(in, lookup);
    perturb(group, image.texture->format(), texel);
    for (const std::size_t offset : touched) {
      if (mark != 0) break;
      mark = watch_.read(group, image, {.first = offset, .count = texel_bytes}, lane, {});
    }
    group.cost += 80 * touched.size();
    deliver(in, texel, mark, 4);
  }
}

/// Fills in the texel, and returns the mark of the channels that the format keeps.
Mark ImageAccess::stored_texel(const Operands& in, const ImageFormat& format, Texel& texel) const {
  Mark mark = 0;
  for (std::size_t i = 0; i < std::min(format.channels, inputs_.size() - image_input::texel); ++i) {
    const Word bits = in.bits(image_input::texel + i);
    const double value = texel[i] = decode(bits, inputs_[image_input::texel + i].type);
    Mark own = in.group.mark(in.self.in[image_input::texel + i], in.lane);
    const Scalar stored = format.scalar;
    const Site* site = in.group.faults.site_of(own);
    // A normalised format clamps an infinity as it does any large value.
    if (stored.is_normalised() && std::abs(value) > 1 && site != nullptr &&
        site->fading >= Fading::when_bounded && std::abs(value) > site->largest)
      own = 0;
    const bool fits = stored.is_integer()
                          ? value >= lowest_code(stored) && value <= highest_code(stored)
                          : stored.is_normalised() || stored.bits == 32 || !std::isfinite(value) ||
                                std::abs(value) < 65520;
    if (own == 0 && !fits)
      in.group.faults.report(
          {.site = range_site_,
           .lane = in.lane,
           .values = {bits, static_cast<Word>(&format - image_formats().data())}});
    mark = in.group.faults.join(
        mark, fits ? in.group.faults.use(own, line_, in.lane) : std::max(own, reported_mark));
  }
  return mark;
}

void ImageAccess::run_store(Group& group, const Operation& self) const {
  const bool is_marked = group.is_marked(self.in);
  for (const Lane lane : group.lanes().list) {
    const Operands in{group, self, inputs_, lane};
    const Found found = find(in, is_marked);
    Mark mark = found.mark == 0 ? 0 : watch_.settle_address(group, found.mark, lane);
    Resource& image = in.image();
    if (!found.bytes || !image.texture) continue;
    Texel texel = {};
    mark = group.faults.join(mark, stored_texel(in, image.texture->format(), texel));
    std::array<std::byte, 16> coded = {};
    image.texture->encode(texel, coded.data());
    std::byte* at = &image.bound.memory->bytes()[found.bytes->first];
    watch_.write(group, image, *found.bytes, lane, found.where,
                 std::memcmp(at, coded.data(), found.bytes->count) != 0, mark);
    std::memcpy(at, coded.data(), found.bytes->count);
  }
}

void ImageAccess::run_locate(Group& group, const Operation& self) const {
  const bool is_marked = group.is_marked(self.in);
  for (const Lane lane : group.lanes().list) {
    const Operands in{group, self, inputs_, lane};
    const Found found = find(in, is_marked);
    group.row(self.out[0])[lane] =
        found.bytes ? found.bytes->first - in.image().reach.first : outside;
    group.set_mark(self.out[0], lane, found.mark);
  }
}

}  // namespace cc::check
