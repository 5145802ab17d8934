#pragma once

#include <span>

#include "core/units.hpp"
#include "platform/network.hpp"

namespace collsim {

/// Two times or two rates that differ by less than this factor differ by rounding alone, and count as equal.
constexpr double rounding = 1 + 1e-12;

/// Data in motion. Flows share each resource max-min fairly, in proportion to their weights.
struct Flow {
  std::span<const ResourceId> resources;  ///< not empty; one that is listed twice carries the flow twice
  double bytes = 0;                       ///< above 0
  Rate cap = unlimited;
  double weight = 1;
};

/// A clock, and the flows over a fixed set of resources.
class Engine {
 public:
  /// The caller's name for a delay or a flow.
  using Token = uint64_t;

  class Listener {
   public:
    virtual ~Listener() = default;
    /// A delay or a flow has ended. It may start others.
    virtual void ended(Token token) = 0;
    /// All that ends at this time has been reported. It may start more.
    virtual void settle() {}
  };

  virtual ~Engine() = default;

  virtual Seconds now() const = 0;
  /// Whatever ends at one time, delay or flow, is reported in the order of its tokens.
  virtual void after(Seconds delay, Token token) = 0;
  /// The engine keeps its own copy of the resources.
  virtual void start(const Flow& flow, Token token) = 0;
  /// Returns when nothing is left to end.
  virtual void run(Listener& listener) = 0;
};

}  // namespace collsim
