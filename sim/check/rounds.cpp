#include "check/rounds.hpp"

#include "check/content_map.hpp"
#include "schedule/sequencer.hpp"

namespace collsim {
namespace {

bool overlap(Range a, Range b) { return a.begin < b.end && b.begin < a.end; }

class RoundProof {
 public:
  explicit RoundProof(const Schedule& schedule) : schedule_(schedule), ranks_(call_.ranks) {
    accesses_.reserve(call_.ranks);
    for (Rank rank = 0; rank < call_.ranks; ++rank) {
      const auto buffer = [&](Buffer which, Count length) {
        return Range{0, length}.shifted(call_.address(rank, which));
      };
      RankState& own = ranks_[rank];
      own.buffers = {buffer(Buffer::input, call_.input_count(rank)), buffer(Buffer::output, call_.output_count(rank)),
                     buffer(Buffer::scratch, schedule.scratch_count)};
      if (const Range input = own.buffers[0]; !input.empty())
        own.memory.write(input, contents_.of_input(rank).moved(input.begin));
    }
  }

  bool run() {
    const auto begin = [&](const ScheduledOp& op, bool is_staged) { depart(op, is_staged); };
    if (!for_each_round(schedule_, "checking", begin, [&] { return end_round(); })) return false;
    for (Rank rank = 0; rank < call_.ranks; ++rank)
      for (const Expectation& part : contents_.expectations_of(rank)) {
        if (part.output.empty()) continue;
        const Range range = addresses(Span{rank, Buffer::output}[part.output]);
        const Content right = contents_.expected(part, range.begin);
        ranks_[rank].memory.for_each(range, [&](Count /*length*/, Content found) { holds_ &= found == right; });
      }
    return holds_;
  }

 private:
  // What an operation touches. If it has pieces, the ranges reach from the lowest to the highest.
  struct Access {
    Range source;
    Range addend;  ///< the target, if it adds nothing
    Range target;
    Rank from = 0;
    Rank to = 0;
    bool is_staged = false;
  };
  // What is to be written when all of the round has been read.
  struct Write {
    Range target;
    Count addend = 0;
    Content content;  ///< as it is at the target
    Rank rank = 0;
    bool adds = false;
  };
  struct RankState {
    ContentMap memory;
    std::array<Range, 3> buffers;                      ///< by Buffer
    std::array<uint32_t, Sequencer::short_step> step;  ///< places in `accesses_`
    uint32_t step_length = 0;
  };

  Range addresses(const Span& span) {
    const Range buffer = ranks_[span.rank].buffers[static_cast<size_t>(span.buffer)];
    const bool is_within = span.offset >= 0 && span.count <= buffer.size() - span.offset;
    holds_ &= is_within;
    return span.range().shifted(is_within ? buffer.begin : -span.offset);
  }

  void depart(const ScheduledOp& op, bool is_staged) {
    if (op.count == 0) return;
    const bool adds = op.action == Action::reduce;
    const auto widen = [](Range& all, Range more) {
      all = all.empty() ? more : Range{std::min(all.begin, more.begin), std::max(all.end, more.end)};
    };
    Access access{.from = op.from, .to = op.to, .is_staged = is_staged};
    for_each_move(schedule_, op, [&](const Span& source_span, const Span& addend_span, const Span& target_span) {
      if (source_span.count == 0) return;
      const Range source = addresses(source_span);
      const Range target = addresses(target_span);
      const Range addend = adds ? addresses(addend_span) : target;
      holds_ &= (addend == target || !overlap(addend, target)) &&
                (op.from != op.to || source == target || !overlap(source, target));
      if (!holds_) return;
      widen(access.source, source);
      widen(access.addend, addend);
      widen(access.target, target);
      Count at = 0;
      ranks_[op.from].memory.for_each(source, [&](Count length, Content content) {
        holds_ &= content.weights != 0;
        writes_.push_back({Range{at, at + length}.shifted(target.begin), addend.begin + at,
                           content.moved(target.begin - source.begin), op.to, adds});
        at += length;
      });
    });
    accesses_.push_back(access);
    join_step(op.from);
    if (op.to != op.from) join_step(op.to);
  }

  void join_step(Rank rank) {
    RankState& own = ranks_[rank];
    const Access& latest = accesses_.back();
    for (uint32_t i = 0; i < own.step_length; ++i) {
      const Access& other = accesses_[own.step[i]];
      holds_ &= !races(latest, other, rank) && !races(other, latest, rank);
    }
    holds_ &= own.step_length < own.step.size();
    if (holds_) own.step[own.step_length++] = static_cast<uint32_t>(accesses_.size() - 1);
  }

  // A staged write follows the rank's sends to others, and takes turns with the other staged writes.
  static bool races(const Access& writer, const Access& other, Rank rank) {
    if (writer.to != rank) return false;
    if (other.from == rank && !(writer.is_staged && other.to != rank) && overlap(writer.target, other.source))
      return true;
    return other.to == rank && !(writer.is_staged && other.is_staged) &&
           (overlap(writer.target, other.target) || overlap(writer.target, other.addend));
  }

  void land(const Write& write) {
    ContentMap& memory = ranks_[write.rank].memory;
    if (!write.adds) return memory.write(write.target, write.content);
    const Count distance = write.target.begin - write.addend;
    sums_.clear();
    memory.for_each(write.target.shifted(-distance), [&](Count length, Content own) {
      holds_ &= own.weights != 0;
      sums_.push_back({length, own.moved(distance) + write.content});
    });
    Count at = write.target.begin;
    for (const ContentRun& sum : sums_) {
      memory.write({at, at + sum.count}, sum.content);
      at += sum.count;
    }
  }

  bool end_round() {
    if (!holds_) return false;
    for (const Write& write : writes_) land(write);
    for (const Access& access : accesses_) ranks_[access.from].step_length = ranks_[access.to].step_length = 0;
    writes_.clear();
    accesses_.clear();
    return holds_;
  }

  const Schedule& schedule_;
  const Call& call_ = schedule_.call;
  const CallContents contents_{call_};
  std::vector<RankState> ranks_;
  std::vector<Access> accesses_;  ///< these two, of the current round
  std::vector<Write> writes_;
  std::vector<ContentRun> sums_;
  bool holds_ = true;
};

}  // namespace

bool prove_by_rounds(const Schedule& schedule) {
  return schedule.is_in_rounds() && schedule.streams.empty() && RoundProof(schedule).run();
}

}  // namespace collsim
