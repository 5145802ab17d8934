#pragma once

#include <list>
#include <map>
#include <utility>
#include <vector>

#include "algorithms/packed_trees/timetable.hpp"

namespace collsim::packed_trees {

/// Lanes or slots, each of one pool, that a transfer takes and gives back. A pool grows when it has none free.
class Pools {
 public:
  /// Names the pool of the next connection.
  void add(Rank rank, ResourceId link) {
    constexpr int64_t room = 1 << 24;
    const Pool fresh{(link == no_link ? -1 - rank : int64_t{link}) * room};
    pool_of_.push_back(&pools_.try_emplace({rank, link}, fresh).first->second);
  }

  int64_t take(int connection) {
    Pool& pool = *pool_of_[connection];
    if (pool.free.empty()) return pool.next++;
    const int64_t longest_free = pool.free.front();
    pool.free.pop_front();
    return longest_free;
  }

  void give_back(int connection, int64_t number) { pool_of_[connection]->free.push_back(number); }

 private:
  struct Pool {
    int64_t next = 0;
    std::list<int64_t> free;
  };

  std::map<std::pair<Rank, ResourceId>, Pool> pools_;
  std::vector<Pool*> pool_of_;  ///< by connection
};

/// The lanes and slots at one end of all connections.
struct EndPools {
  Pools lanes;
  Pools slots;

  void add(Rank rank, ResourceId own_link, ResourceId bottleneck) {
    lanes.add(rank, own_link);
    slots.add(bottleneck == no_link ? rank : 0, bottleneck);
  }
  TransferEnd take(int connection) { return {lanes.take(connection), slots.take(connection)}; }
  void give_back(int connection, TransferEnd end) {
    lanes.give_back(connection, end.lane);
    slots.give_back(connection, end.slot);
  }
};

}  // namespace collsim::packed_trees
