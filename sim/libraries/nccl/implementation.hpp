#pragma once

#include "libraries/nccl/schedules/method.hpp"
#include "libraries/nccl/schedules/search.hpp"

namespace collsim::nccl {

/// The library that a program gets when it asks for NCCL: NVIDIA's own, or a port to other GPUs. They share the rings,
/// the trees, the FIFOs and the keys of `software.nccl`, and differ in this.
class Implementation {
 public:
  virtual ~Implementation() = default;
  virtual const char* name() const = 0;

  /// Changes what the shared topology search has found.
  virtual void amend(Search& /*search*/, const Machine& /*machine*/) const {}
  /// What it takes without asking its cost model, if anything.
  virtual std::optional<Choice> preferred(const Problem& problem, const Search& search) const = 0;
  /// Whether it considers the method's protocol when none is forced.
  virtual bool is_enabled(Method method, const Search& search) const = 0;
  /// The time by which it ranks its methods. It rests on nominal figures, and predicts nothing here.
  virtual Seconds estimate(Method method, const Problem& problem, const Search& search) const = 0;
};

const Implementation& nvidia_implementation();
/// The one for that machine's GPUs.
const Implementation& implementation_on(const Machine& machine);

}  // namespace collsim::nccl
