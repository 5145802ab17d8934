#include "check/rounds.hpp"

#include "check/content_map.hpp"
#include "schedule/limits.hpp"
#include "schedule/sequencer.hpp"

namespace collsim {
namespace {

bool overlap(Range a, Range b) { return !intersection(a, b).empty(); }

class RoundProof {
 public:
  explicit RoundProof(const Schedule& schedule) : schedule_(schedule), steps_(call_.ranks) {
    // A sum is usually cut into parts by half of a rank's operations, and joined again by the others.
    const size_t room = 4 + (call_.definition().sums ? schedule.operations.size() / call_.ranks / 2 : 0);
    require_memory(static_cast<double>(room * sizeof(ContentRun)) * call_.ranks);
    ranks_.reserve(call_.ranks);
    accesses_.reserve(call_.ranks);
    moves_.reserve(call_.ranks);
    for (Rank rank = 0; rank < call_.ranks; ++rank) {
      const auto buffer = [&](Buffer which, Count length) {
        return Range{0, length}.shifted(call_.address(rank, which));
      };
      RankState& own = ranks_.emplace_back(RankState{{room, &pool_}});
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
  // Contiguous elements that go from one place to another.
  struct Move {
    Range source;
    Count addend = 0;
    Count target = 0;
    Rank from = 0;
    Rank to = 0;
    bool adds = false;
    size_t runs_end = 0;  ///< in `sent_`
  };
  struct RankState {
    ContentMap memory;
    std::array<Range, 3> buffers;  ///< by Buffer
  };
  // A rank's operations of the current round, as places in `accesses_`.
  struct RankStep {
    std::array<uint32_t, Sequencer::short_step> places;
    uint32_t length = 0;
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
      widen(access.source, source);
      widen(access.addend, addend);
      widen(access.target, target);
      moves_.push_back({source, addend.begin, target.begin, op.from, op.to, adds});
    });
    accesses_.push_back(access);
    join_step(op.from);
    if (op.to != op.from) join_step(op.to);
  }

  void join_step(Rank rank) {
    RankStep& own = steps_[rank];
    const Access& latest = accesses_.back();
    for (uint32_t i = 0; i < own.length; ++i) {
      const Access& other = accesses_[own.places[i]];
      holds_ &= !races(latest, other, rank) && !races(other, latest, rank);
    }
    holds_ &= own.length < own.places.size();
    if (holds_) own.places[own.length++] = static_cast<uint32_t>(accesses_.size() - 1);
  }

  // A staged write follows the rank's sends to others, and takes turns with the other staged writes.
  static bool races(const Access& writer, const Access& other, Rank rank) {
    if (writer.to != rank) return false;
    if (other.from == rank && !(writer.is_staged && other.to != rank) && overlap(writer.target, other.source))
      return true;
    return other.to == rank && !(writer.is_staged && other.is_staged) &&
           (overlap(writer.target, other.target) || overlap(writer.target, other.addend));
  }

  void read(Move& move) {
    ranks_[move.from].memory.for_each(move.source, [&](Count length, Content content) {
      holds_ &= content.weights != 0;
      sent_.push_back({length, content.moved(move.target - move.source.begin)});
    });
    move.runs_end = sent_.size();
  }

  void write(const Move& move, Range target, Content content) {
    ContentMap& memory = ranks_[move.to].memory;
    if (!move.adds) return memory.write(target, content);
    const Count distance = move.target - move.addend;
    sums_.clear();
    memory.for_each(target.shifted(-distance), [&](Count length, Content own) {
      holds_ &= own.weights != 0;
      sums_.push_back({length, own.moved(distance) + content});
    });
    for (const ContentRun& sum : sums_) {
      memory.write({target.begin, target.begin + sum.count}, sum.content);
      target.begin += sum.count;
    }
  }

  // Nothing is written before all of the round has been read.
  bool end_round() {
    if (!holds_) return false;
    for_each_of_round(&Move::from, [&](Move& move) { read(move); });
    size_t run = 0;
    for_each_of_round(&Move::to, [&](const Move& move) {
      for (Count at = move.target; run < move.runs_end; at += sent_[run++].count)
        write(move, {at, at + sent_[run].count}, sent_[run].content);
    });
    for (const Access& access : accesses_) steps_[access.from].length = steps_[access.to].length = 0;
    accesses_.clear();
    moves_.clear();
    sent_.clear();
    return holds_;
  }

  template <class Visit>
  void for_each_of_round(Rank Move::*end, Visit visit) {
    constexpr size_t lookahead = 12;
    for (size_t i = 0; i < moves_.size(); ++i) {
      if (i + lookahead < moves_.size()) ranks_[moves_[i + lookahead].*end].memory.prefetch();
      visit(moves_[i]);
    }
  }

  const Schedule& schedule_;
  const Call& call_ = schedule_.call;
  const CallContents contents_{call_};
  std::pmr::monotonic_buffer_resource pool_;
  std::vector<RankState> ranks_;
  std::vector<RankStep> steps_;
  std::vector<Access> accesses_;  ///< these three, of the current round
  std::vector<Move> moves_;
  std::vector<ContentRun> sent_;  ///< as it is at its target
  std::vector<ContentRun> sums_;
  bool holds_ = true;
};

}  // namespace

bool prove_by_rounds(const Schedule& schedule) {
  return schedule.is_in_rounds() && schedule.streams.empty() && RoundProof(schedule).run();
}

}  // namespace collsim
