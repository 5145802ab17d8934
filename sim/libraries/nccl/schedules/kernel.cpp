#include "libraries/nccl/schedules/kernel.hpp"

#include "libraries/nccl/software.hpp"

namespace collsim::nccl {

Kernel::Kernel(Builder& builder, std::string_view phase, int channels, Count last_copy) : builder_(builder) {
  builder.round(phase);
  Traits grid = traits(simple_transport);
  grid.source_lane = 1;  // the host
  grid.channels = channels;
  grid.threads = nccl_block_threads;
  const uint32_t launch_traits = schedule().add(std::move(grid));
  const uint32_t exit_traits = schedule().add(last_copy > 0 ? traits(simple_transport) : builder.traits());
  for (const Rank member : builder.ranks()) {
    const Rank rank = builder.job_rank(member);
    const OpId entry = builder.add(Operation::on(rank, Action::wait));
    const OpId exit = schedule().add(Operation{.count = last_copy, .from = rank, .to = rank, .traits = exit_traits});
    marks_[rank] = {entry, exit};
    Operation launching = Operation::on(rank, Action::wait);
    launching.traits = launch_traits;
    const OpId launch = schedule().add(launching);
    after_entry(rank, {launch, Step::send});
    builder.sequencer().end_step_after(rank, delivered(launch));
    builder.sequencer().end_step_after(rank, delivered(exit));
  }
}

Traits Kernel::traits(Transport transport) const {
  Traits own = builder_.traits();
  own.transport = transport;
  return own;
}

uint32_t TraitsTable::on_rail(int rail) {
  const auto [entry, is_new] = by_rail_.try_emplace(rail);
  if (is_new) {
    Traits traits = common_;
    traits.rail = rail;
    entry->second = schedule_.add(std::move(traits));
  }
  return entry->second;
}

uint32_t TraitsTable::through_switch(const std::vector<Rank>& group, int rail) {
  Traits traits = common_;
  traits.group = group;
  traits.rail = rail;
  if (!traits.is_in_fabric()) traits.transport = nvls_transport;
  return schedule_.add(std::move(traits));
}

}  // namespace collsim::nccl
