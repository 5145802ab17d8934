#pragma once

#include <unordered_map>

#include "libraries/nccl/transports.hpp"
#include "schedule/builder.hpp"

namespace collsim::nccl {

/// One round of a builder, within which operations are ordered by dependencies of their own. Each rank has an
/// operation that marks its entry, and one that marks its exit. Beside the work, a third lasts as long as the host
/// needs to launch a kernel of that many channels.
class Kernel {
 public:
  /// When all else is done, each rank's channels copy `last_copy` elements each out of their FIFOs.
  Kernel(Builder& builder, std::string_view phase, int channels, Count last_copy = 0);

  Builder& builder() const { return builder_; }
  Schedule& schedule() const { return builder_.schedule(); }
  /// The builder's traits, to start from.
  Traits traits(Transport transport) const;

  /// These take the job's ranks, as operations have them.
  void after_entry(Rank rank, Gate gate) const { schedule().require(delivered(marks_.at(rank).entry), gate); }
  void before_exit(Rank rank, Event event) const { schedule().require(event, {marks_.at(rank).exit, Step::send}); }

 private:
  struct Marks {
    OpId entry, exit;
  };

  Builder& builder_;
  std::unordered_map<Rank, Marks> marks_;
};

/// Variants of one set of traits, each stored in the schedule once.
class TraitsTable {
 public:
  TraitsTable(Schedule& schedule, Traits common) : schedule_(schedule), common_(std::move(common)) {}

  uint32_t on_rail(int rail);
  /// That of the node, or with a rail those of the fabric.
  uint32_t through_switch(const std::vector<Rank>& group, int rail);

 private:
  Schedule& schedule_;
  Traits common_;
  std::unordered_map<int, uint32_t> by_rail_;
};

}  // namespace collsim::nccl
