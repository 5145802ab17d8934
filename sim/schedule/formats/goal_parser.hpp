#pragma once

#include <string>
#include <vector>

#include "schedule/call.hpp"

namespace collsim::goal {

/// For the peer or the tag of a receive.
constexpr int any = -1;

/// A send, a receive or a computation.
struct Statement {
  enum class Verb { send, recv, calc };

  /// A statement of the same rank that waits for this one to finish, or only to start.
  struct Waiter {
    size_t statement = 0;
    bool only_start = false;
  };

  Verb verb = Verb::calc;
  Rank rank = 0;
  int line = 0;
  std::string label;
  int64_t amount = 0;  ///< bytes, or nanoseconds
  Rank peer = 0;
  int64_t tag = 0;  ///< all 64 bits of it
  int cpu = 0;      ///< numbers beyond 255 are replaced, by 256, 257 and so on
  int nic = -1;     ///< -1 if none is named
  std::vector<Waiter> waiters;

  /// "rank 0's send 'b' (line 4)"
  std::string name() const;
};

struct Text {
  int ranks = 0;
  std::vector<Statement> statements;
};

/// Throws InputError.
Text parse(const std::string& text, const std::string& path);

}  // namespace collsim::goal
