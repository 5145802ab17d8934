#include <fmt/core.h>

#include "algorithms/summa/summa.hpp"
#include "schedule/product.hpp"
#include "workloads/collective.hpp"
#include "workloads/product_files.hpp"

namespace collsim {
namespace {

SummaFigures summa_figures(const Schedule& schedule, const Platform& platform, Seconds time) {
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
  const Seconds computing = std::ranges::max(work) / platform.spec().device.compute_rate;

  return {to_string(product.grid),
          to_string(product.tiles),
          product.tile_size,
          stored,
          products,
          requests,
          transfers,
          surplus,
          static_cast<double>(hops) / static_cast<double>(std::max<int64_t>(1, stored)),
          computing,
          std::max(Seconds(), time - computing)};
}

class SummaWorkload : public Workload {
 public:
  const char* key() const override { return "summa"; }
  bool is_asked_for(const Request& request) const override {
    return request.collective == Collective::summa || Workload::is_asked_for(request);
  }
  bool takes_algorithm() const override { return true; }
  void declare(Keys& keys) override {
    product_.declare(keys);
    product_files_.declare(keys);
  }

  void complete(Request& request, FileCache& files) override {
    if (request.collective.value_or(Collective::summa) != Collective::summa)
      request.refuse({"summa"}, "another collective");
    request.collective = Collective::summa;
    request.refuse({"size", "count", "buffers", "root"}, "summa, which its tiles describe");
    product_files_.apply_to(product_, files);
    product_.settle_shape(request.written);
    if (product_.grid && !request.job.ranks) request.job.ranks = product_.grid->size();
  }

  Work build(const Request& request, const Platform& platform, Result& result) const override {
    const int ranks = platform.ranks();
    if (product_.grid && product_.grid->size() > ranks)
      request.fail("summa.grid", fmt::format("a {} grid needs more than {} ranks", to_string(*product_.grid), ranks));
    Work work = work_by_algorithm(product_.call(ranks, request.element(), request.seed), request, platform, result);
    if (std::ranges::count(work.schedule.operations, Action::compute, &Operation::action) == 0)
      result.warn(
          "no two tiles that are not zero meet, so nothing is computed; raise summa.density, or widen the pattern");
    return work;
  }

  void add_figures(Result& result, const Schedule& schedule, const Platform& platform) const override {
    result.summa = summa_figures(schedule, platform, *result.time);
  }

 private:
  ProductSpec product_;
  ProductFiles product_files_;
};

}  // namespace

std::unique_ptr<Workload> new_summa_workload() { return std::make_unique<SummaWorkload>(); }

}  // namespace collsim
