#include "algorithms/carrier.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace collsim {

void Lane::apply_to(Traits& traits) const {
  traits.transport = transport;
  traits.threads = threads;
  traits.signal = signal;
}

int Carrier::channels_for(Bytes message) const {
  constexpr Bytes least_share = 4_KiB;
  return static_cast<int>(std::clamp<int64_t>(ceil_div(message.value(), least_share.value()), 1, most_channels));
}

OpenRound::OpenRound(Builder& builder, const Carrier& carrier, int channels)
    : builder_(builder), number_(builder.sequencer().next_round()) {
  for (const Rank rank : builder.job_ranks()) entries_.push_back(builder.add(Operation::on(rank, Action::wait)));
  if (!carrier.launch) return;
  Traits traits = *carrier.launch;
  traits.phase = builder.traits().phase;
  traits.round = number_;
  traits.channels = channels;
  const uint32_t launching = builder.schedule().add(std::move(traits));
  for (const Rank rank : builder.ranks()) {
    Operation wait = Operation::on(builder.job_rank(rank), Action::wait);
    wait.traits = launching;
    const OpId launch = builder.schedule().add(wait);
    end_after(rank, delivered(launch));
    builder.schedule().require(entry(rank), {launch, Step::send});
  }
}

void OpenRound::end_after(Rank rank, Event event) const {
  builder_.sequencer().end_step_after(builder_.job_rank(rank), event);
}

void carry_side_by_side(Builder& b, const Problem& problem, int parts,
                        const std::function<void(Builder&, int)>& write) {
  const Carrier carrier = carrier_for(problem);
  if (parts == 1 && !carrier.has_thread_blocks) return write(b, 0);

  std::vector<int> domains(b.schedule().call.ranks);  // by the job's rank
  for (const Rank rank : b.ranks()) domains[b.job_rank(rank)] = problem.machine.slots[rank].domain;
  const auto amend = [&](const Operation& message, Traits& traits) {
    const Bytes size = b.schedule().payload(message);
    carrier.lane(size, domains[message.from] == domains[message.to]).apply_to(traits);
    traits.channels = std::min(carrier.channels_for(size), std::max(1, carrier.most_channels / parts));
  };

  const OpenRound all(b, carrier, carrier.channels_for(b.call().size()));
  int last_round = all.number();
  for (int part = 0; part < parts; ++part) {
    Sequencer rounds(b.schedule());
    while (rounds.next_round() < all.number()) continue;
    for (const Rank rank : b.ranks()) rounds.end_step_after(b.job_rank(rank), all.entry(rank));
    Builder own = b.ordered_by(rounds);
    if (carrier.has_thread_blocks) own.amend_messages(amend);
    write(own, part);
    last_round = std::max(last_round, rounds.next_round());
    for (const Rank rank : b.ranks())
      all.end_after(rank, delivered(own.add(Operation::on(b.job_rank(rank), Action::wait))));
    rounds.finish();
  }
  while (b.sequencer().next_round() < last_round) continue;
}

std::function<void(Builder&, const Problem&)> carried(std::function<void(Builder&, const Problem&)> algorithm) {
  return [algorithm = std::move(algorithm)](Builder& b, const Problem& problem) {
    carry_side_by_side(b, problem, 1, [&](Builder& own, int /*part*/) { algorithm(own, problem); });
  };
}

int thread_blocks_of(const Schedule& schedule) {
  std::map<std::tuple<Rank, bool, int>, int> channels;  // by rank, whether it sends, and lane or peer
  schedule.operations.for_each([&](const Operation& op) {
    if (op.from == op.to) return;
    const Traits& traits = schedule.traits_of(op);
    const bool by_peer = schedule.is_two_sided(op);
    for (const auto& key : {std::tuple(op.from, true, by_peer ? op.to : traits.source_lane),
                            std::tuple(op.to, false, by_peer ? op.from : traits.target_lane)}) {
      int& most = channels[key];
      most = std::max(most, traits.channels);
    }
  });
  std::vector<int> blocks(schedule.call.ranks);
  for (const auto& [key, count] : channels) blocks[std::get<0>(key)] += count;
  return std::ranges::max(blocks);
}

}  // namespace collsim
