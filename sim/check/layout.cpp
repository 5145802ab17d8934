#include "check/layout.hpp"

#include <fmt/core.h>

namespace collsim {
namespace {

constexpr int most_ranks_shown = 64;

Range allocation_range(const Call& call, Rank rank, Buffer buffer) {
  const Count length = buffer == Buffer::input ? call.input_count(rank) : call.output_count(rank);
  return Range{0, length}.shifted(call.address(rank, buffer));
}

// It is the smaller buffer that must sit in its slot of the larger one, so that is the offset to mend.
std::string legal_offsets(const Call& call, Rank rank) {
  const Range input = allocation_range(call, rank, Buffer::input);
  const Range output = allocation_range(call, rank, Buffer::output);
  if (input.empty() || output.empty()) return "has one buffer, so any offset is legal";
  const bool moves_input = input.size() < output.size();
  const Range moved = moves_input ? input : output;
  const Range fixed = moves_input ? output : input;
  const Count in_place = fixed.begin + (moves_input ? -1 : 1) * call.in_place_shift(rank);
  const Count below = fixed.begin - moved.size();
  return fmt::format("{} is {} ({}); in place is {}, out of place is {} or more{}",
                     moves_input ? "send_offset" : "recv_offset", moved.begin,
                     overlaps_partly(call, rank) ? "wrong" : "legal", in_place, fixed.end,
                     below >= 0 ? fmt::format(", or {} or less", below) : "");
}

}  // namespace

bool overlaps_partly(const Call& call, Rank rank) {
  return call.overlaps(rank) &&
         call.address(rank, Buffer::output) - call.address(rank, Buffer::input) != call.in_place_shift(rank);
}

std::optional<std::string> layout_fault(const Call& call) {
  if (call.layout.mode != Layout::Mode::offsets) return std::nullopt;
  Rank first = 0;
  while (first < call.ranks && !overlaps_partly(call, first)) ++first;
  if (first == call.ranks) return std::nullopt;

  const Range input = allocation_range(call, first, Buffer::input);
  const Range output = allocation_range(call, first, Buffer::output);
  std::string text = fmt::format(
      "rank {}: the input, elements {}, and the output, elements {}, overlap in {}; {} needs them apart or exactly in "
      "place",
      first, to_string(input), to_string(output), to_string(intersection(input, output)), name_of(call.collective));
  const Rank from = call.ranks <= most_ranks_shown ? 0 : first;
  const Rank to = std::min(call.ranks, from + most_ranks_shown);
  for (Rank rank = from; rank < to; ++rank) text += fmt::format("\n  rank {}: {}", rank, legal_offsets(call, rank));
  if (to - from < call.ranks) text += fmt::format("\n  ({} more ranks are not shown)", call.ranks - (to - from));
  return text;
}

}  // namespace collsim
