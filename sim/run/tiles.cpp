#include "run/tiles.hpp"

#include <nlohmann/json.hpp>

#include "algorithms/summa/summa.hpp"
#include "schedule/product.hpp"

namespace collsim {

Json tile_figures(const Observation& seen, Seconds time) {
  const Schedule& schedule = seen.schedule;
  const Product& product = *schedule.call.product;
  int64_t transfers = 0;
  int64_t surplus = 0;
  int64_t hops = 0;
  int64_t requests = 0;
  int64_t products = 0;
  std::vector<Flops> work(product.ranks);
  for (const Operation& op : schedule.operations) {
    const Traits& traits = schedule.traits_of(op);
    if (op.action == Action::compute) {
      ++products;
      work[op.to] += traits.flops;
    }
    if (op.is_local()) continue;
    ++(op.count == 0 ? requests : transfers);
    if (op.count == 0) continue;
    const Count tile = op.source_offset / product.tile_elements();  // any number, in a file that was not checked
    if (tile < product.tile_count() && op.to == product.owner(static_cast<Tile>(tile))) ++surplus;
    if (schedule.phases[traits.phase].name == extra_hop_phase) ++hops;
  }
  int64_t stored = 0;
  for (Tile tile = 0; tile < product.tile_count(); ++tile) stored += product.is_zero(tile) ? 0 : 1;
  const Seconds computing = std::ranges::max(work) / seen.platform.spec().device.compute_rate;

  return {{"grid", to_string(product.grid)},
          {"tiles", to_string(product.tiles)},
          {"tile_size", product.tile_size},
          {"nonzero_tiles", stored},
          {"products", products},
          {"requests", requests},
          {"tile_transfers", transfers},
          {"surplus_transfers", surplus},
          {"extra_hop_share", static_cast<double>(hops) / static_cast<double>(std::max<int64_t>(1, stored))},
          {"computing_s", computing.value()},
          {"exposed_communication_s", std::max(Seconds(), time - computing).value()}};
}

}  // namespace collsim
