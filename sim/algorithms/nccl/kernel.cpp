#include "algorithms/nccl/kernel.hpp"

namespace collsim::nccl {

Kernel::Kernel(Builder& builder, std::string_view phase) : builder_(builder) {
  builder.round(phase);
  for (const Rank member : builder.ranks()) {
    const Rank rank = builder.job_rank(member);
    const OpId entry = builder.add(Operation::on(rank, Action::wait));
    const OpId exit = schedule().add(Operation(schedule().operations[entry]));
    marks_[rank] = entry;
    before_exit(rank, delivered(entry));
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

uint32_t TraitsTable::through_switch(const std::vector<Rank>& group) {
  Traits traits = common_;
  traits.transport = Transport::nvls;
  traits.group = group;
  return schedule_.add(std::move(traits));
}

}  // namespace collsim::nccl
