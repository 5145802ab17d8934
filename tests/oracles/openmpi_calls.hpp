#pragma once

#include <fmt/core.h>

#include <map>

#include "algorithms/registry.hpp"
#include "libraries/library.hpp"
#include "run/load.hpp"
#include "support/problems.hpp"
#include "support/simulate.hpp"

// What the tests that run openmpi_calls.c have in common.
namespace collsim::test {

/// The program's arguments for a call.
inline std::string words_of(const Call& call, const std::string& function = "") {
  const char* mode = call.uneven ? "uneven" : call.in_place() ? "in-place" : "apart";
  return fmt::format(" {} {} {} {} {}", function.empty() ? name_of(call.collective) : function, call.count, call.root,
                     call.element.value(), mode);
}

inline Call in_place(Call call) {
  call.layout.mode = Layout::Mode::in_place;
  return call;
}

/// With the blocks of the program's uneven alltoall.
inline Call uneven(Call call) {
  UnevenBlocks blocks;
  for (Rank rank = 0; rank < call.ranks; ++rank) {
    std::vector<Count> sent;
    std::vector<Count> received;
    for (Rank other = 0; other < call.ranks; ++other) {
      sent.push_back((rank + 2 * other) % 3 * call.count);
      received.push_back((other + 2 * rank) % 3 * call.count);
    }
    blocks.sent.emplace_back(sent);
    blocks.received.emplace_back(received);
  }
  call.uneven = std::make_shared<UnevenBlocks>(blocks);
  return call;
}

/// With the program's counts by rank.
inline Call with_counts(Call call) {
  std::vector<Count> counts(call.ranks, call.count);
  for (Rank rank = 0; rank < call.ranks / 3 * 3; ++rank) counts[rank] = rank % 3 * call.count;
  call.uneven = std::make_shared<UnevenBlocks>(UnevenBlocks{.by_rank = Blocks(counts)});
  return call;
}

inline Plan plan_of(Library library, const std::string& name, const Call& call, const Settings& settings = {}) {
  const Algorithm* algorithm = find_algorithm(call.collective, name);
  REQUIRE(algorithm != nullptr);
  Problem problem = problem_for(*algorithm, call, "ideal");
  for (Slot& slot : problem.machine.slots) slot.node = 0;  // as the oracles run
  problem.library = library;
  problem.settings = settings;
  return make_plan(*algorithm, problem);
}

/// A rank's messages to itself are copies, and left out.
inline std::string to_text(const Traffic& traffic) {
  std::string text;
  for (const auto& [pair, sent] : traffic)
    if (pair.first != pair.second)
      text += fmt::format("{}>{}: {} B in {}; ", pair.first, pair.second, sent.bytes.value(), sent.messages);
  return text;
}

}  // namespace collsim::test
