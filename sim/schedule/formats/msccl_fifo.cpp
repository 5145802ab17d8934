#include "schedule/formats/msccl_fifo.hpp"

#include <fmt/core.h>

namespace collsim {
namespace {

struct Fifo {
  const char* protocol;
  Bytes piece;
  Count depth;
};

Fifo fifo_of(Transport protocol) {
  if (protocol.name == "ll") return {"LL", 32_KiB, 8};
  if (protocol.name == "ll128") return {"LL128", 576'000_B, 8};
  return {"Simple", 2_MiB, 2};
}

// No block's progress can hinder another's, so one run in any order finds every deadlock. A chunk that is larger than
// a piece repeats the whole program for each of its pieces, and each repeat is like the first.
class FifoRun {
 public:
  FifoRun(const FifoProgram& program, Bytes chunk)
      : steps_(program.instructions), fifo_(fifo_of(program.protocol)), chunk_(chunk) {
    for (size_t step = 0; step < steps_.size(); ++step) {
      if (steps_[step].starts_block) blocks_.push_back({step, step});
      blocks_.back().end = step + 1;
      block_of_.push_back(blocks_.size() - 1);
    }
  }

  void check() {
    for (size_t block = 0; block < blocks_.size(); ++block) ready_.push_back(block);
    while (!ready_.empty()) {
      const size_t block = ready_.back();
      ready_.pop_back();
      advance(block);
    }
    std::vector<size_t> visitor(blocks_.size(), blocks_.size());
    for (size_t first = 0; first < blocks_.size(); ++first) {
      size_t block = first;
      for (; blocks_[block].wait && visitor[block] == blocks_.size(); block = blocks_[block].wait->block)
        visitor[block] = first;
      if (visitor[block] == first) report_cycle(block);
    }
  }

 private:
  enum class Need { step, data, room };

  struct Wait {
    size_t block = 0;
    Need need = Need::step;
  };

  // A block has one connection each way, so its two counts tell what the FIFOs hold.
  struct Block {
    size_t step = 0;
    size_t end = 0;
    Count pieces_done = 0;  ///< of that step
    Count sent = 0;
    Count received = 0;
    std::optional<Wait> wait;
    std::vector<size_t> waiters;
  };

  Count pieces_of(const FifoProgram::Instruction& step) const {
    if (!step.sender && !step.receiver) return 0;
    return ceil_div(step.chunks, std::max<Count>(1, fifo_.piece / chunk_));
  }

  std::optional<Wait> obstacle(const Block& block) const {
    const FifoProgram::Instruction& step = steps_[block.step];
    if (step.awaited && blocks_[block_of_[*step.awaited]].step <= *step.awaited) return Wait{block_of_[*step.awaited]};
    if (block.pieces_done == pieces_of(step)) return std::nullopt;
    if (step.sender && blocks_[block_of_[*step.sender]].sent == block.received)
      return Wait{block_of_[*step.sender], Need::data};
    if (step.receiver && block.sent - blocks_[block_of_[*step.receiver]].received == fifo_.depth)
      return Wait{block_of_[*step.receiver], Need::room};
    return std::nullopt;
  }

  void advance(size_t index) {
    Block& block = blocks_[index];
    for (block.wait.reset(); block.step < block.end;) {
      block.wait = obstacle(block);
      if (block.wait) return blocks_[block.wait->block].waiters.push_back(index);
      if (const FifoProgram::Instruction& step = steps_[block.step]; block.pieces_done < pieces_of(step)) {
        ++block.pieces_done;
        block.sent += step.receiver ? 1 : 0;
        block.received += step.sender ? 1 : 0;
      } else {
        ++block.step;
        block.pieces_done = 0;
      }
      ready_.insert(ready_.end(), block.waiters.begin(), block.waiters.end());
      block.waiters.clear();
    }
  }

  void report_cycle(size_t first) const {
    constexpr int most_shown = 12;
    static constexpr std::array needs{"a step of", "data from", "room in its FIFO to"};
    std::string text;
    bool has_full_fifo = false;
    int length = 0;
    for (size_t at = first; length == 0 || at != first; ++length) {
      const Wait wait = blocks_[at].wait.value_or(Wait());
      has_full_fifo |= wait.need == Need::room;
      if (length < most_shown)
        text +=
            fmt::format("{} waits for {}\n  ", steps_[blocks_[at].step].name, needs[static_cast<size_t>(wait.need)]);
      at = wait.block;
    }
    if (!has_full_fifo) return;
    if (length > most_shown) text += fmt::format("a chain of {} more, which waits for\n  ", length - most_shown);
    throw CheckError(fmt::format(
        "deadlock, on a full FIFO:\n  {}{}\nUnder {}, a send blocks while {} pieces are unreceived. A piece holds one "
        "step's chunks, up to {}, and a chunk here has {}. Receive earlier, or send from a thread block of its own",
        text, steps_[blocks_[first].step].name, fifo_.protocol, fifo_.depth, to_string(fifo_.piece),
        to_string(chunk_)));
  }

  const std::vector<FifoProgram::Instruction>& steps_;
  Fifo fifo_;
  Bytes chunk_;
  std::vector<Block> blocks_;
  std::vector<size_t> block_of_;  ///< by step
  std::vector<size_t> ready_;
};

}  // namespace

void check_fifos(const FifoProgram& program, Bytes chunk) { FifoRun(program, chunk).check(); }

}  // namespace collsim
