#include "check/data_flow.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

#include "check/layout.hpp"
#include "check/memory.hpp"
#include "check/provenance.hpp"
#include "check/streams.hpp"
#include "core/progress.hpp"

namespace collsim {
namespace {

// Data outside any buffer, as if its span started at address 0. Equal neighbours are merged, or gathering p blocks
// would cost p runs at every hop.
using ContentRuns = std::vector<ContentRun>;

void append(ContentRuns& runs, ContentRun run) {
  if (!runs.empty() && runs.back().content == run.content)
    runs.back().count += run.count;
  else
    runs.push_back(run);
}

// Hands out runs by length, from the front.
class RunReader {
 public:
  explicit RunReader(const ContentRuns& runs) : next_(runs.begin()) {}

  ContentRun take(Count most) {
    if (rest_.count == 0) rest_ = *next_++;
    const ContentRun run{std::min(most, rest_.count), rest_.content};
    rest_.count -= run.count;
    return run;
  }

 private:
  ContentRuns::const_iterator next_;
  ContentRun rest_;
};

class Interpreter {
 public:
  Interpreter(const Schedule& schedule, const Order& order, std::vector<BufferState>* log = nullptr)
      : schedule_(schedule), call_(schedule.call), order_(order), log_(log), payload_of_(schedule.operations.size()) {
    spaces_.reserve(call_.ranks);
    for (Rank rank = 0; rank < call_.ranks; ++rank) {
      spaces_.push_back({.memory = Memory(&pool_),
                         .addresses = {call_.address(rank, Buffer::input), call_.address(rank, Buffer::output),
                                       call_.address(rank, Buffer::scratch)},
                         .lengths = {call_.input_count(rank), call_.output_count(rank), schedule.scratch_count}});
      const Span input{rank, Buffer::input, 0, call_.input_count(rank)};
      if (input.count > 0) write(input, addresses(input), contents_.of_input(rank), Segment::none);
    }
  }

  void run() {
    std::map<OpId, RingEffect> rings;
    for (RingEffect& ring : ring_effects(schedule_)) rings[ring.flow] = std::move(ring);
    has_rings_ = !rings.empty();
    ProgressCounter progress("checking", static_cast<double>(order_.events().size()));
    for (const Event event : order_.events()) {
      progress.add();
      if (event.stage() == Progress::started) continue;
      const ScheduledOp op = schedule_.operations[event.op()];
      if (event.stage() == Progress::delivered && rings.contains(op.id)) circulate(rings[op.id]);
      if (op.count == 0 || op.action == Action::circulate || (has_rings_ && is_ring_hop(schedule_, op))) continue;
      event.stage() == Progress::released ? depart(op) : land(op);
    }
  }

  void compare_outputs() {
    for (Rank rank = 0; rank < call_.ranks; ++rank)
      for (const Expectation& expected : contents_.expectations_of(rank)) compare(rank, expected);
  }

 private:
  // A rank's memory, and by Buffer where its buffers lie in it.
  struct Space {
    Memory memory;
    std::array<Count, 3> addresses;
    std::array<Count, 3> lengths;
  };
  struct Reader {
    Event done;
    uint32_t next;
  };

  Range addresses(const Span& span) const {
    return span.range().shifted(spaces_[span.rank].addresses[static_cast<size_t>(span.buffer)]);
  }
  Span part_at(const Span& span, Range part) const { return span[part.shifted(-addresses(span).begin)]; }

  [[noreturn]] static void fail(const Span& span, const std::string& cause) {
    throw CheckError(to_string(span) + ": " + cause);
  }

  void check_bounds(OpId op, const Span& span) const {
    const Count length = spaces_[span.rank].lengths[static_cast<size_t>(span.buffer)];
    if (span.offset < 0 || span.count > length - span.offset)
      fail(span, fmt::format("{} reaches out of bounds; the buffer has {} elements", schedule_.name(op), length));
  }

  // The read can begin at `begun`, and is over at `done`.
  void read(const Span& span, Event begun, Event done, ContentRuns& into) {
    const OpId op = done.op();
    check_bounds(op, span);
    const Range range = addresses(span);
    spaces_[span.rank].memory.for_each(range, [&](Range part, Segment& segment) {
      if (segment.content.weights == 0)
        fail(part_at(span, part), schedule_.name(op) + " reads it before it is written");
      if (segment.writer != Segment::none && segment.writer != op) check_read(span, part, begun, segment.writer);
      add_reader(segment, done);
      append(into, {part.size(), segment.content.moved(-range.begin)});
    });
  }

  void add_reader(Segment& segment, Event done) {
    readers_.push_back({done, segment.readers});
    segment.readers = static_cast<uint32_t>(readers_.size() - 1);
  }

  void check_read(const Span& span, Range part, Event begun, OpId writer) const {
    if (!order_.precedes(delivered(writer), begun))
      fail(part_at(span, part), fmt::format("{} reads it and {} writes it, in either order: a race",
                                            schedule_.name(begun.op()), schedule_.name(writer)));
    if (span.buffer == Buffer::input && schedule_.operations[writer].target_buffer == Buffer::output &&
        overlaps_partly(call_, span.rank))
      fail(part_at(span, part),
           fmt::format("{} reads it after {} has overwritten it", schedule_.name(begun.op()), schedule_.name(writer)));
  }

  // The write can begin at `begun`.
  void prepare_write(Event begun, const Span& span) {
    const OpId op = begun.op();
    check_bounds(op, span);
    spaces_[span.rank].memory.for_each(addresses(span), [&](Range part, const Segment& segment) {
      const auto require_over = [&](Event done, const char* access) {
        if (done.op() == op || order_.precedes(done, begun)) return;
        fail(part_at(span, part), fmt::format("{} writes it and {} {} it, in either order: a race", schedule_.name(op),
                                              schedule_.name(done.op()), access));
      };
      // Readers follow the last write, so being after them is being after it.
      if (segment.readers == Segment::none && segment.writer != Segment::none)
        require_over(delivered(segment.writer), "writes");
      for (uint32_t reader = segment.readers; reader != Segment::none; reader = readers_[reader].next)
        require_over(readers_[reader].done, "reads");
    });
  }

  void check_apart(OpId op, const Span& source, const Span& target) const {
    if (source.rank != target.rank) return;
    const Range shared = intersection(addresses(source), addresses(target));
    if (!shared.empty() && addresses(source) != addresses(target))
      fail(part_at(source, shared), schedule_.name(op) + " reads it while it overwrites it");
  }

  void depart(const ScheduledOp& operation) {
    const OpId op = operation.id;
    if (free_payloads_.empty()) {
      free_payloads_.push_back(static_cast<uint32_t>(payloads_.size()));
      payloads_.emplace_back();
    }
    payload_of_[op] = free_payloads_.back();
    free_payloads_.pop_back();
    ContentRuns& payload = payloads_[payload_of_[op]];
    payload.clear();
    for_each_move(schedule_, operation, [&](const Span& source, const Span&, const Span& target) {
      if (source.count > 0) read(source, started(op), released(op), payload);
      check_apart(op, source, target);
    });
  }

  void land(const ScheduledOp& operation) {
    const OpId op = operation.id;
    RunReader arrived(payloads_[payload_of_[op]]);
    bool adds = operation.action == Action::reduce;
    for_each_move(schedule_, operation, [&](const Span&, const Span& addend, const Span& target) {
      if (target.count == 0) return;
      addend_.clear();
      if (adds) {
        read(addend, delivered(op), delivered(op), addend_);
        check_apart(op, addend, target);
      } else {
        addend_.push_back({target.count, {}});
      }
      prepare_write(delivered(op), target);
      write_sum(op, target, arrived);
      adds = adds || operation.action == Action::switch_reduce;
    });
    free_payloads_.push_back(payload_of_[op]);
  }

  void circulate(const RingEffect& ring) {
    std::map<Count, Content> sum;  // from each position on; at first, only by how much it changes there
    for (const RingEffect::Access& access : ring.reads) {
      addend_.clear();
      read(access.span, started(ring.flow), started(ring.flow), addend_);
      Count at = access.position;
      for (const ContentRun& run : addend_) {
        sum[at] = sum[at] + run.content.moved(access.position);
        at += run.count;
        sum[at] = sum[at] - run.content.moved(access.position);
      }
    }
    std::erase_if(sum, [](const auto& change) { return change.second == Content(); });
    Content so_far;
    for (auto& entry : sum) so_far = entry.second = so_far + entry.second;

    for (const RingEffect::Access& access : ring.writes) {
      prepare_write(started(ring.flow), access.span);
      const Range wanted = Range{0, access.span.count}.shifted(access.position);
      for (auto next = sum.upper_bound(wanted.begin); std::prev(next)->first < wanted.end; ++next)
        write(access.span,
              intersection(wanted, {std::prev(next)->first, next->first})
                  .shifted(addresses(access.span).begin - wanted.begin),
              std::prev(next)->second.moved(-wanted.begin), access.ends[0].op());
    }
    // In place, a rank's reads are not over when its write is, nor the other way round.
    for (const auto* accesses : {&ring.reads, &ring.writes})
      for (const RingEffect::Access& access : *accesses)
        spaces_[access.span.rank].memory.for_each(addresses(access.span), [&](Range /*part*/, Segment& segment) {
          for (const Event end : access.ends) add_reader(segment, end);
        });
  }

  void write_sum(OpId op, const Span& target, RunReader& arrived) {
    Count at = addresses(target).begin;
    for (const ContentRun& own : addend_)
      for (const Count end = at + own.count; at < end;) {
        const ContentRun run = arrived.take(end - at);
        write(target, {at, at + run.count}, run.content + own.content, op);
        at += run.count;
      }
  }

  // `content` is as if the span started at address 0.
  void write(const Span& span, Range part, Content content, OpId writer) {
    spaces_[span.rank].memory.write(part, content.moved(addresses(span).begin), writer);
    if (!log_) return;
    log_->push_back({writer == Segment::none ? std::nullopt : std::optional(writer), part_at(span, part),
                     static_cast<uint32_t>(content.weights)});
  }

  void compare(Rank rank, const Expectation& expected) {
    if (expected.output.empty()) return;
    const Span span = Span{rank, Buffer::output}[expected.output];
    const Range range = addresses(span);
    const Content right = contents_.expected(expected, range.begin);
    std::optional<Range> wrong;
    Content found;
    spaces_[rank].memory.for_each(range, [&](Range part, const Segment& segment) {
      if (wrong && wrong->end == part.begin && segment.content == found) wrong->end = part.end;
      if (wrong || segment.content == right) return;
      wrong = part;
      found = segment.content;
    });
    if (!wrong) return;
    const Span bad = part_at(span, *wrong);
    if (found.weights == 0) fail(bad, "nothing is ever written there");
    if (has_rings_) fail(bad, "the rings' streams and the other operations leave the wrong data there");
    fail(bad, explain_wrong_output(schedule_, order_, bad, expected.origin + wrong->begin - range.begin));
  }

  const Schedule& schedule_;
  const Call& call_;
  const Order& order_;
  std::vector<BufferState>* log_;
  const CallContents contents_{call_, log_ != nullptr};
  std::pmr::monotonic_buffer_resource pool_;
  std::vector<Space> spaces_;
  std::vector<Reader> readers_;
  std::vector<ContentRuns> payloads_;  ///< the data of the operations in flight
  std::vector<uint32_t> free_payloads_;
  std::vector<uint32_t> payload_of_;
  ContentRuns addend_;
  bool has_rings_ = false;
};

}  // namespace

void check_data_flow(const Schedule& schedule, const Order& order) {
  Interpreter interpreter(schedule, order);
  interpreter.run();
  interpreter.compare_outputs();
}

std::vector<BufferState> follow_data_flow(const Schedule& schedule, const Order& order) {
  std::vector<BufferState> log;
  Interpreter(schedule, order, &log).run();
  return log;
}

}  // namespace collsim
