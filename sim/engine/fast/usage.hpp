#pragma once

#include <span>

#include "engine/fast/pool.hpp"

namespace collsim::fast {

using FlowId = uint32_t;
/// A resource, or the cap of one flow. It also names the group of the flows that it holds back.
using LimitId = uint32_t;

/// The routes of flows, and how much weight each group of flows puts on each limit: a sparse matrix that can be read
/// by row and by column.
class Usage {
 public:
  struct Entry {
    LimitId other;  ///< the limit in a group's row, the group in a limit's column
    uint32_t cell;
    double weight;
  };
  /// One step of a flow's route.
  struct Crossing {
    LimitId limit;
    FlowId flow;
    uint32_t cell;
    uint32_t previous;  ///< in the cell
    uint32_t next;
  };

  void add_limit() { lines_.emplace_back(); }

  /// The flow is in no group yet. Ids are dense, and used again after remove().
  FlowId add(std::span<const LimitId> route, double weight);
  void remove(FlowId flow);
  /// Quickest if the flows of one group enter one after the other.
  void enter(FlowId flow, LimitId group);
  void leave(FlowId flow);

  double weight(FlowId flow) const { return flows_[flow].weight; }
  LimitId group_of(FlowId flow) const { return cells_[route(flow).front().cell].group; }
  std::span<const Crossing> route(FlowId flow) const { return {&crossings_[flows_[flow].first], flows_[flow].length}; }
  const std::vector<Entry>& limits_of(LimitId group) const { return lines_[group].row; }
  const std::vector<Entry>& groups_on(LimitId limit) const { return lines_[limit].column; }
  /// One of the flows that make up the entry.
  FlowId flow_in(const Entry& entry) const { return crossings_[cells_[entry.cell].first].flow; }

 private:
  struct Path {
    uint32_t first;
    uint32_t length;
    double weight;
  };
  struct Cell {
    LimitId group;  ///< none once it is released
    LimitId limit;
    uint32_t in_row;
    uint32_t in_column;
    uint32_t first;  ///< crossing
  };
  struct Line {
    std::vector<Entry> row;
    std::vector<Entry> column;
    uint32_t indexed_cell = none;  ///< in the row of `indexed_group_`, unless it is stale
  };

  uint32_t cell_at(LimitId group, LimitId limit);
  void add_weight(const Cell& cell, double weight);
  void erase_cell(uint32_t id);

  std::vector<Path> flows_;
  std::vector<std::vector<FlowId>> spare_flows_;  ///< by the length of their routes
  std::vector<Crossing> crossings_;
  Pool<Cell> cells_;
  std::vector<Line> lines_;
  LimitId indexed_group_ = none;
};

}  // namespace collsim::fast
