#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "core/keys.hpp"
#include "platform/training_costs.hpp"
#include "schedule/call.hpp"

namespace collsim {

/// An algorithm that a site's library takes for some sizes on several nodes, where the published selector would not.
struct SiteChoice {
  Library library{};
  Collective collective = Collective::allreduce;
  Bytes from;  ///< of one block, where a buffer has one for each rank
  std::optional<Bytes> to;
  std::string algorithm;
  Location where;

  bool covers(Library caller, const Call& call) const;
  void declare(Keys& keys);
};

/// What one library's software costs on a machine. A library derives its section of a platform's keys from this.
struct Software {
  Seconds call_overhead;
  Seconds send_overhead;
  Seconds receive_overhead;
  /// Unset, every message waits for its receiver, but without the cost of a handshake: the textbook's model.
  std::optional<Bytes> eager_limit;

  virtual ~Software() = default;
  /// Each key once, with its unit, its help and, if `calibrate` may fit it, its prior.
  virtual void declare(Keys& keys) = 0;
  /// Whether sites change the library's choices, and so its selectors follow SoftwareStack::choices.
  virtual bool takes_site_choices() const { return false; }
  void declare_overheads(Keys& keys, const std::string& section, const Prior& call, const Prior& send,
                         const std::optional<Prior>& receive = {});
};

/// Speeds up work on buffers that it holds from the call before.
struct Cache {
  Bytes size;
  double speedup = 1;

  void declare(Keys& keys, const std::string& section, const std::string& whose, const Prior& size_prior,
               const Prior& speedup_prior);
  /// The share of the buffers that it holds. A cyclic sweep evicts what it needs next, so none is left at twice the
  /// size.
  double hits(const Call& call, double sharers) const;
  /// Multiplies the time of that work.
  double time_factor(const Call& call, double sharers = 1) const;
};

/// Every library's section, with its defaults. The list of libraries defines this.
std::vector<std::shared_ptr<Software>> software_sections();

/// The `software` keys of a platform. Copies share their sections.
struct SoftwareStack {
  double delay_scale = 1;  ///< multiplies every overhead and latency, the routes' too
  std::vector<SiteChoice> choices;
  std::vector<std::shared_ptr<Software>> sections = software_sections();
  TrainingCosts training;

  void declare(Keys& keys);
  template <class Section>
  const Section& get() const {
    for (const auto& section : sections)
      if (const auto* found = dynamic_cast<const Section*>(section.get())) return *found;
    throw std::logic_error("a library is missing from the list of libraries");
  }
};

}  // namespace collsim
