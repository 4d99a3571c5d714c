// What an operation's file derives from, so that it need deal only with one item's own types.
#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "kernels/status_macros.h"
#include "server/operations/operation.h"

namespace fk20 {

// A batch is run and checked by its first request, and each result is encoded by its own.
template <typename Item, typename Result>
class TypedRequest : public Request {
 public:
  using Items = std::span<const Item>;
  using Results = absl::StatusOr<std::vector<Result>>;

  std::vector<Item> items;  // Each is moved out by the one batch that takes it.

  size_t size() const final { return items.size(); }

  std::vector<size_t> Costs() const final {
    std::vector<size_t> costs;
    costs.reserve(items.size());
    for (const Item& item : items) costs.push_back(Cost(item));
    return costs;
  }

  size_t BulkReplyBytes() const override { return 0; }

  std::unique_ptr<Work> NewWork() const final { return std::make_unique<TypedWork>(*this); }

 protected:
  virtual size_t Cost(const Item& item) const = 0;
  virtual void AddEvidence(Item&) const {}
  virtual Results Run(const Site& site, Items batch) const = 0;
  virtual absl::StatusOr<size_t> Check(const Site& site, Items batch,
                                       std::span<const Result> results) const = 0;
  virtual bool IsFalseClaim(const Result&) const { return false; }
  virtual Answer Encode(Result result) const = 0;

 private:
  class TypedWork final : public Work {
   public:
    explicit TypedWork(const TypedRequest& first) : first_(first) {}

    size_t size() const override { return items_.size(); }

    void Take(Request& request, size_t begin, size_t end) override {
      const std::span all(static_cast<TypedRequest&>(request).items);
      std::ranges::move(all.subspan(begin, end - begin), std::back_inserter(items_));
    }

    void AddEvidence(size_t item) override { first_.AddEvidence(items_[item]); }

    absl::Status Run(const Site& site) override {
      FK20_ASSIGN_OR_RETURN(results_, first_.Run(site, items_));
      return absl::OkStatus();
    }

    absl::StatusOr<size_t> Check(const Site& site) const override {
      return first_.Check(site, items_, results_);
    }

    std::unique_ptr<Work> CopyOf(size_t item) const override {
      auto copy = std::make_unique<TypedWork>(first_);
      copy->items_ = {items_[item]};
      copy->results_ = {results_[item]};
      return copy;
    }

    bool IsFalseClaim(size_t item) const override { return first_.IsFalseClaim(results_[item]); }

    Answer Encode(size_t item, const Request& request) override {
      return static_cast<const TypedRequest&>(request).Encode(std::move(results_[item]));
    }

   private:
    const TypedRequest& first_;
    std::vector<Item> items_;
    std::vector<Result> results_;
  };
};

}  // namespace fk20
