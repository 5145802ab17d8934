#pragma once

#include <memory>
#include <span>

#include "engine/overheads.hpp"
#include "engine/timeline.hpp"

namespace collsim {

/// A schedule's operations, costs and dependencies as the executor needs them, worked out a page at a time from its
/// runs. So only the rounds in flight take memory.
class OperationPages {
 public:
  static constexpr OpId page_size = 1024;

  /// All that an operation costs. Many share one.
  struct Price : Overheads {
    struct Part {
      double bytes = 0;
      Rate cap;
      uint32_t links = 0;

      friend bool operator==(const Part&, const Part&) = default;
    };

    Seconds latency;
    Seconds landing;
    Part flow;
    Part beside;
    double weight = 1;
    bool is_two_sided = false;
    bool has_data = false;
    bool computes = false;

    friend bool operator==(const Price&, const Price&) = default;
  };

  struct Entry {
    Rank from;
    Rank to;
    uint32_t price;
    uint32_t links;  ///< where those of its flow start; those of the one beside it follow
  };

  struct Page {
    OpId first = 0;
    std::vector<Entry> operations;
    std::vector<Price> prices;
    std::vector<ResourceId> links;
    std::vector<uint32_t> waits;   ///< by gate, how many events it waits for
    std::vector<uint32_t> starts;  ///< by event, in `waiters`
    std::vector<Gate> waiters;

    const Entry& operator[](OpId op) const { return operations[op - first]; }
    std::span<const Gate> waiters_of(Event event) const {
      const uint32_t* start = &starts[event.index() - 3 * first];
      return {waiters.data() + start[0], waiters.data() + start[1]};
    }
  };

  /// Each page adds its operations' bytes to the timeline, once.
  OperationPages(const Schedule& schedule, const Costs& costs, Timeline& timeline);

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

  void add(const ScheduledOp& op, Page& page);
  void fill(Page& page, const Index& index);

  const Schedule& schedule_;
  const Costs& costs_;
  Timeline& timeline_;
  OverheadCache overheads_{schedule_, costs_};
  std::vector<Index> pages_;
  std::vector<bool> is_held_;  ///< by operation
  std::vector<std::unique_ptr<Page>> spare_;
};

}  // namespace collsim
