#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "kernels/device/device.h"

namespace fk20::testing {

// A device whose launches pass through a function, which can watch them, time them or spoil them.
class TappedDevice final : public Device {
 public:
  // It must launch the stage on the stream itself. An error breaks the stream.
  using Tap = std::function<Status(Stream&, const Stage&)>;

  // It is shown where each copy went. That is of use only on a device whose copies do not wait.
  using CopyTap = std::function<void(std::span<char>)>;

  TappedDevice(
      std::unique_ptr<Device> device, Tap tap, CopyTap copied = [](std::span<char>) {})
      : device_(std::move(device)), tap_(std::move(tap)), copied_(std::move(copied)) {}

  std::string name() const override { return device_->name(); }
  DeviceShape shape() const override { return device_->shape(); }
  Result<void*> Allocate(size_t bytes, Place place) override {
    return device_->Allocate(bytes, place);
  }
  void Free(void* memory, size_t bytes, Place place) override {
    device_->Free(memory, bytes, place);
  }
  Result<std::unique_ptr<Stream>> NewStream(Urgency urgency) override {
    FK20_ASSIGN_OR_RETURN(auto stream, device_->NewStream(urgency));
    return std::make_unique<TappedStream>(std::move(stream), *this);
  }

  static std::string NameOf(const Stage& stage) {
    return std::visit([](const auto& concrete) { return concrete.kName; }, stage);
  }

 private:
  class TappedStream final : public Stream {
   public:
    TappedStream(std::unique_ptr<Stream> stream, const TappedDevice& device)
        : stream_(std::move(stream)), device_(device) {}

    void Upload(void* to, const void* from, size_t bytes) override {
      stream_->Upload(to, from, bytes);
      device_.copied_({static_cast<char*>(to), bytes});
    }
    void Download(void* to, const void* from, size_t bytes) override {
      stream_->Download(to, from, bytes);
      device_.copied_({static_cast<char*>(to), bytes});
    }
    void Launch(const Stage& stage) override {
      if (status_.ok()) status_ = device_.tap_(*stream_, stage);
    }
    Status Wait() override {
      status_.Update(stream_->Wait());
      return status_;
    }

   private:
    std::unique_ptr<Stream> stream_;
    const TappedDevice& device_;
    Status status_;
  };

  std::unique_ptr<Device> device_;
  Tap tap_;
  CopyTap copied_;
};

}  // namespace fk20::testing
