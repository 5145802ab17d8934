#include "engine/fast/usage.hpp"

namespace collsim::fast {

FlowId Usage::add(std::span<const LimitId> route, double weight) {
  if (spare_flows_.size() <= route.size()) spare_flows_.resize(route.size() + 1);
  std::vector<FlowId>& spare = spare_flows_[route.size()];
  if (spare.empty()) {
    spare.push_back(static_cast<FlowId>(flows_.size()));
    flows_.push_back({static_cast<uint32_t>(crossings_.size()), static_cast<uint32_t>(route.size())});
    crossings_.resize(crossings_.size() + route.size());
  }
  const FlowId flow = spare.back();
  spare.pop_back();
  flows_[flow].weight = weight;
  for (size_t step = 0; step < route.size(); ++step) crossings_[flows_[flow].first + step] = {route[step], flow};
  return flow;
}

void Usage::remove(FlowId flow) { spare_flows_[flows_[flow].length].push_back(flow); }

void Usage::enter(FlowId flow, LimitId group) {
  if (indexed_group_ != group)
    for (const Entry& entry : lines_[group].row) lines_[entry.other].indexed_cell = entry.cell;
  indexed_group_ = group;
  const Path& path = flows_[flow];
  for (uint32_t id = path.first; id < path.first + path.length; ++id) {
    Crossing& crossing = crossings_[id];
    crossing.cell = cell_at(group, crossing.limit);
    Cell& cell = cells_[crossing.cell];
    crossing.previous = none;
    crossing.next = cell.first;
    if (cell.first != none) crossings_[cell.first].previous = id;
    cell.first = id;
    add_weight(cell, path.weight);
  }
}

void Usage::leave(FlowId flow) {
  for (const Crossing& crossing : route(flow)) {
    Cell& cell = cells_[crossing.cell];
    (crossing.previous == none ? cell.first : crossings_[crossing.previous].next) = crossing.next;
    if (crossing.next != none) crossings_[crossing.next].previous = crossing.previous;
    if (cell.first == none)
      erase_cell(crossing.cell);
    else
      add_weight(cell, -weight(flow));
  }
}

uint32_t Usage::cell_at(LimitId group, LimitId limit) {
  uint32_t& id = lines_[limit].indexed_cell;
  if (id != none && cells_[id].group == group && cells_[id].limit == limit) return id;
  std::vector<Entry>& row = lines_[group].row;
  std::vector<Entry>& column = lines_[limit].column;
  id = cells_.acquire();
  cells_[id] = {group, limit, static_cast<uint32_t>(row.size()), static_cast<uint32_t>(column.size()), none};
  row.push_back({limit, id, 0});
  column.push_back({group, id, 0});
  return id;
}

void Usage::add_weight(const Cell& cell, double weight) {
  lines_[cell.group].row[cell.in_row].weight += weight;
  lines_[cell.limit].column[cell.in_column].weight += weight;
}

void Usage::erase_cell(uint32_t id) {
  Cell& cell = cells_[id];
  const auto erase_from = [&](std::vector<Entry>& line, uint32_t Cell::*place) {
    line[cell.*place] = line.back();
    cells_[line.back().cell].*place = cell.*place;
    line.pop_back();
  };
  erase_from(lines_[cell.group].row, &Cell::in_row);
  erase_from(lines_[cell.limit].column, &Cell::in_column);
  cell.group = none;
  cells_.release(id);
}

}  // namespace collsim::fast
