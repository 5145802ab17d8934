#pragma once

#include <memory>
#include <span>

#include "engine/cost_model.hpp"

namespace collsim {

/// A schedule's operations and dependencies as the executor needs them, worked out a page at a time from its runs. So
/// only the rounds in flight take memory.
class OperationPages {
 public:
  static constexpr OpId page_size = 1024;

  struct Entry : ScheduledOp {
    Handshake handshake;
    bool is_two_sided;

    bool waits_for_receiver() const {
      return handshake == Handshake::synchronous || handshake == Handshake::rendezvous;
    }
  };

  struct Page {
    OpId first = 0;
    std::vector<Entry> operations;
    std::vector<uint32_t> waits;   ///< by gate, how many events it waits for
    std::vector<uint32_t> starts;  ///< by event, in `waiters`
    std::vector<Gate> waiters;

    const Entry& operator[](OpId op) const { return operations[op - first]; }
    std::span<const Gate> waiters_of(Event event) const {
      const uint32_t* start = &starts[event.index() - 3 * first];
      return {waiters.data() + start[0], waiters.data() + start[1]};
    }
  };

  OperationPages(const Schedule& schedule, const Costs& costs);

  /// Whether its sending waits for nothing.
  bool starts_at_once(OpId op) const { return !is_held_[op]; }

  /// The page that holds the operation.
  const Page& open(OpId op);
  /// Says that so many operations of that page will not run again. After the last, the page goes.
  void retire(const Page& page, size_t operations);

 private:
  // Consecutive dependencies of one kind.
  struct Slice {
    uint32_t kind, begin, end;
  };
  struct Index {
    std::vector<Slice> by_event;
    std::vector<Slice> by_gate;
    std::unique_ptr<Page> page;
    size_t retired = 0;
  };

  void fill(Page& page, const Index& index) const;

  const Schedule& schedule_;
  const Costs& costs_;
  std::vector<Index> pages_;
  std::vector<bool> is_held_;  ///< by operation
  std::vector<std::unique_ptr<Page>> spare_;
};

}  // namespace collsim
