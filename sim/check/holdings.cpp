#include "check/holdings.hpp"

#include "check/data_flow.hpp"
#include "check/products.hpp"
#include "schedule/product.hpp"

namespace collsim {
namespace {

// The checker has proved that a tile moves only whole and to its own offset, so each arrival says all.
std::vector<BufferState> tile_holdings(const Schedule& schedule, const Order& order) {
  check_products(schedule, order);
  const Product& product = *schedule.call.product;
  std::vector<BufferState> all;
  for (Tile tile = 0; tile < product.tile_count(); ++tile)
    if (const Rank owner = product.owner(tile); !product.is_zero(tile))
      all.push_back({std::nullopt, product.span(tile, owner, Buffer::input), 1U << owner});
  for (const Event event : order.events()) {
    const Operation& op = schedule.operations[event.op()];
    if (event.stage() != Progress::delivered || op.action != Action::copy || op.count == 0) continue;
    const auto tile = static_cast<Tile>(op.target_offset / product.tile_elements());
    all.push_back({event.op(), op.target(), 1U << product.owner(tile)});
  }
  return all;
}

}  // namespace

std::vector<BufferState> holdings(const Schedule& schedule, const Order& order) {
  return schedule.call.product ? tile_holdings(schedule, order) : follow_data_flow(schedule, order);
}

}  // namespace collsim
