#include "harness/measure/transfer.hpp"

#include "support/parallel.hpp"

namespace cc {
namespace {

class Pageable final : public Storage {
public:
  explicit Pageable(std::size_t size_bytes) : bytes_(zeroed_bytes(size_bytes)) {}

  void write(ByteView contents) override { parallel_copy(contents, bytes_.data()); }
  void read(ByteSpan contents) override {
    parallel_copy(bytes().first(contents.size()), contents.data());
  }
  ByteSpan bytes() { return bytes_; }

private:
  Bytes bytes_;
};

class Transfers final : public Sequence {
public:
  Transfers(Device& device, std::vector<std::pair<Storage*, Storage*>> copies,
            const Settings& settings)
      : device_(&device), copies_(std::move(copies)), settings_(settings) {}

  Timing run(const Batch& batch) override {
    const Stopwatch stopwatch;
    for (std::size_t step = 0; step < batch.count * batch.repeats; ++step) {
      const auto [from, to] = copies_.at(batch.first + (step % batch.count));
      if (auto* source = dynamic_cast<Pageable*>(from)) {
        to->write(source->bytes());
      } else if (auto* target = dynamic_cast<Pageable*>(to)) {
        from->read(target->bytes());
      } else {
        device_->copy(*from, *to, settings_);
      }
    }
    return {.host_time = stopwatch.elapsed()};
  }

private:
  Device* device_;
  std::vector<std::pair<Storage*, Storage*>> copies_;
  Settings settings_;
};

}  // namespace

std::unique_ptr<Storage> create_pageable(std::size_t size_bytes) {
  return std::make_unique<Pageable>(size_bytes);
}

std::unique_ptr<Sequence> record_transfers(Device& device,
                                           std::vector<std::pair<Storage*, Storage*>> copies,
                                           const Settings& settings) {
  return std::make_unique<Transfers>(device, std::move(copies), settings);
}

}  // namespace cc
