#pragma once

#include <vector>

#include "client/c/job.h"
#include "kernels/reference/specification.h"

namespace fk20::library {

// What the reference code makes of one job, which has been screened and outlives this.
class SecondOpinion {
 public:
  SecondOpinion(const reference::Specification& specification, const Job& job);

  // Whether another's answer, or refusal, is right. Cell proofs are verified, and all else
  // compared.
  bool Agrees(const Result<Answer>& other) const;

  // If the job wants cell proofs, this takes seconds for each blob.
  Result<Answer> Own() const;

 private:
  Result<Answer> Compute();
  Result<Answer> Verify() const;
  Status BlamePoints() const;

  const reference::Specification& specification_;
  const Job& job_;
  std::vector<reference::Polynomial> polynomials_;  // If it wants cell proofs.
  Result<Answer> own_;                              // Without them.
};

}  // namespace fk20::library
