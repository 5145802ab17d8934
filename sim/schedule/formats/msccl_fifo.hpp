#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schedule/schedule.hpp"

namespace collsim {

/// An MSCCL program as its runtime's FIFOs see it. A step moves its chunks in pieces, and a send blocks while its
/// connection holds as many unreceived pieces as the protocol has room for.
struct FifoProgram {
  struct Instruction {
    std::string name;
    Count chunks = 0;
    bool starts_block = false;       ///< else it follows the instruction before it
    std::optional<size_t> awaited;   ///< on another thread block
    std::optional<size_t> receiver;  ///< of what it sends
    std::optional<size_t> sender;    ///< of what it receives
  };

  Transport protocol;
  std::vector<Instruction> instructions;  ///< thread block by thread block
};

/// Throws a CheckError that names the cycle, if a full FIFO hangs the program when its chunks have that size.
/// A cycle of dependencies alone is left to the checker.
void check_fifos(const FifoProgram& program, Bytes chunk);

}  // namespace collsim
