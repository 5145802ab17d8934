#include "core/powers.hpp"
#include "libraries/nccl/schedules/schedules.hpp"
#include "libraries/nccl/transports.hpp"

namespace collsim::nccl {
namespace {

// Rank r keeps the block of rank r + j in slot j. Over `distance`, slots j and j + distance meet, for every j that is
// a multiple of twice the distance: each block follows a binomial tree.
void exchange(Builder& b, const Vector& slots, int distance, bool gathers) {
  b.round(gathers ? "allgather" : "reduce-scatter");
  Traits traits = b.traits();
  traits.pieces.clear();
  for (Count j = 0; j + distance < b.size(); j += 2 * distance) {
    const Count near = j * b.count();
    const Count far = (j + distance) * b.count();
    traits.pieces.push_back({gathers ? near : far, gathers ? far : near, b.count()});
  }
  b.use(traits);
  const Range moved{0, std::ssize(traits.pieces) * b.count()};
  for (const Rank r : b.ranks()) {
    const Span source = slots(r)[moved];
    const Span target = slots(b.next(r, gathers ? -distance : distance))[moved];
    b.add(gathers ? Operation::copy(source, target) : Operation::reduce(source, target, target), true);
  }
  traits.pieces.clear();
  b.use(traits);
}

}  // namespace

void pat(Builder& b, const Problem& problem) {
  const Traits before = b.traits();
  Traits traits = before;
  traits.transport = simple_transport;
  traits.messages = traits.channels = static_cast<int>(problem.settings.number("channels"));
  b.use(traits);

  const Count block = b.count();
  const Count whole = block * b.size();
  const Vector slots = b.scratch(whole);
  const bool gathers = b.call().collective == Collective::allgather;
  // Rotating the vector stands for NCCL's indexing, and costs nothing.
  const auto rotate = [&](Rank r) {
    for (const auto& [slot, rank_order] : {std::pair(Range{0, whole - r * block}, r * block),
                                           std::pair(Range{whole - r * block, whole}, r * block - whole)})
      gathers ? b.copy(slots(r)[slot], b.output(r)[slot.shifted(rank_order)])
              : b.copy(b.input(r)[slot.shifted(rank_order)], slots(r)[slot]);
  };
  const char* phase = gathers ? "allgather" : "reduce-scatter";
  b.round(phase);
  for (const Rank r : b.ranks()) gathers ? b.copy(b.input(r), slots(r)[{0, block}]) : rotate(r);
  const int levels = ceil_log2(b.size());
  for (int level = 0; level < levels; ++level) exchange(b, slots, 1 << (gathers ? levels - 1 - level : level), gathers);
  b.round(phase);
  for (const Rank r : b.ranks()) gathers ? rotate(r) : b.copy(slots(r)[{0, block}], b.output(r));
  b.use(before);
}

}  // namespace collsim::nccl
