#include "libraries/nccl/schedules/channels.hpp"
#include "libraries/nccl/schedules/kernel.hpp"
#include "libraries/nccl/schedules/paths.hpp"
#include "libraries/nccl/schedules/pipeline.hpp"
#include "libraries/nccl/schedules/schedules.hpp"

namespace collsim::nccl {
namespace {

// Equal rings get one number, so that their channels can be bundled.
std::vector<int> routes_of(const std::vector<Ring>& all) {
  std::vector<int> routes;
  routes.reserve(all.size());
  for (const Ring& ring : all) routes.push_back(static_cast<int>(std::ranges::find(all, ring) - all.begin()));
  return routes;
}

// How a bundle cuts its share. It works in loops, in each of which every position of its ring has a block.
class RingLayout {
 public:
  RingLayout(const Launch& launch, const Bundle& bundle) : launch_(launch), bundle_(bundle) {}

  // The last loop of an allreduce shrinks its blocks, in multiples of 16 bytes. LL once took 8 for each of 64 threads.
  Count block_size(int64_t loop) const {
    const Count rest = std::min(loop_size_, bundle_.share.size() - loop * loop_size_);
    const bool by_threads = launch_.method.protocol == Protocol::ll && launch_.search.setup.release < 20;
    const Count grain = (by_threads ? 512_B : 16_B) / call_.element;
    return is_allreduce_ ? std::min(chunking_.chunk, ceil_div(ceil_div(rest, n_), grain) * grain) : rest;
  }
  Count last_block_size() const { return block_size(loops_ - 1); }

 protected:
  static Range part(Range block, Range slice) {
    return {std::min(block.end, block.begin + slice.begin), std::min(block.end, block.begin + slice.end)};
  }

  // Within the share.
  Range block(int64_t loop, int position) const {
    const Count size = block_size(loop);
    return part(bundle_.share,
                Range{0, size}.shifted(loop * loop_size_ + (is_allreduce_ ? wrap(position, n_) * size : 0)));
  }

  // Simple always sends two slices, the second perhaps empty.
  Blocks slices_of(int64_t loop) const {
    const Count size = block_size(loop);
    if (launch_.method.protocol == Protocol::simple) {
      const Count first = std::min(size, std::max(ceil_div(size, 2), 32_KiB / call_.element));
      return Blocks({first, size - first});
    }
    return split_evenly(size, static_cast<int>(std::max<Count>(1, ceil_div(size, chunking_.slice))));
  }

  // Over all loops.
  int64_t slices_a_step() const { return (loops_ - 1) * slices_of(0).size() + slices_of(loops_ - 1).size(); }
  RingSteps steps_of(int64_t loop, int64_t count) const {
    RingSteps own{count * (end_step_ - first_step_)};
    const Blocks slices = slices_of(loop);
    for (int slice = 0; slice < slices.size(); ++slice) own.slices.push_back(slices[slice].size());
    return own;
  }

  Count carried_except(int position) const {
    const Count own = (loops_ - 1) * chunking_.chunk + block(loops_ - 1, position).size();
    return bundle_.share.size() * (is_allreduce_ ? 1 : n_) - own;
  }

  const Launch& launch_;
  const Bundle& bundle_;
  const Call& call_ = launch_.problem.call;
  int n_ = call_.ranks;
  bool is_allreduce_ = call_.collective == Collective::allreduce;
  int first_step_ = call_.collective == Collective::allgather ? n_ - 1 : 0;
  int end_step_ = call_.collective == Collective::reduce_scatter ? n_ - 1 : 2 * (n_ - 1);
  Chunking chunking_ = launch_.chunking(bundle_);
  Count loop_size_ = chunking_.chunk * (is_allreduce_ ? n_ : 1);
  int64_t loops_ = std::max<int64_t>(1, ceil_div(bundle_.share.size(), loop_size_));
};

// A bundle's trip round its ring. At step s, position i passes on the block of position i - 1 - s: the first n - 1
// steps sum the blocks, and the others share them.
class RingWriter : RingLayout {
 public:
  RingWriter(const Kernel& kernel, const Launch& launch, const Bundle& bundle, const Ring& ring, Vector sums)
      : RingLayout(launch, bundle), kernel_(kernel), ring_(ring), sums_(std::move(sums)) {}

  void add() {
    const auto is_short = [&](int64_t blocks) {
      return slices_a_step() * (end_step_ - first_step_) * blocks <= most_operations_unfolded;
    };
    // Under LL and LL128 nobody waits for an empty slice, so a vector of a few blocks leaves most hops idle.
    const int64_t filled = is_allreduce_ ? ceil_div(bundle_.share.size(), std::max<Count>(1, block_size(0))) : n_;
    const bool is_sparse = launch_.method.protocol != Protocol::simple && filled > 0 && filled < n_ && is_short(filled);
    if (launch_.streamed && !is_sparse && (loops_ > 2 || !is_short(n_))) return add_stream();
    add_slices(is_sparse);
  }

 private:
  static constexpr OpId no_slice = std::numeric_limits<OpId>::max();

  void add_slices(bool skips_empty) {
    TraitsTable table(schedule_, traits_of(launch_, bundle_, kernel_, {}));
    sent_.resize(n_);
    for (int64_t loop = 0; loop < loops_; ++loop) {
      const Blocks slices = slices_of(loop);
      for (int step = first_step_; step < end_step_; ++step)
        for (int slice = 0; slice < slices.size(); ++slice)
          for (int i = 0; i < n_; ++i) {
            const Range range = bundle_.widened(part(block(loop, i - 1 - step), slices[slice]));
            Operation op = transfer(i, step, range.shifted(start_of(i - 1 - step)));
            op.traits = table.on_rail(ring_.rails[i]);
            if (op.count > 0 || !skips_empty)
              add_slice(i, op, step, slices.size(), slice);
            else
              sent_[i].push_back(sent_[i].empty() ? no_slice : sent_[i].back());
          }
    }
    for (int i = 0; i < n_; ++i) end_hop(i, sent_[i].back());
  }

  // One flow carries everything; each hop then has two operations, for what it sums and what it shares.
  void add_stream() const {
    const Range range = bundle_.widened(bundle_.share);
    Stream stream{chunking_.window, {steps_of(0, loops_ - 1), steps_of(loops_ - 1, 1)}, range.size()};
    for (int i = 0; i < n_ && !is_allreduce_; ++i) stream.blocks.push_back(start_of(i));
    Traits traits = traits_of(launch_, bundle_, kernel_, std::move(stream));
    Operation circulate = Operation::on(rank_at(0), Action::circulate);
    circulate.traits = schedule_.add(traits);
    const OpId flow = schedule_.add(circulate);
    for (int i = 0; i < n_; ++i) kernel_.after_entry(rank_at(i), {flow, Step::send});

    traits.messages = (n_ - 1) * slices_a_step() * bundle_.channels;
    TraitsTable table(schedule_, traits);
    for (int step = first_step_; step < end_step_; step += n_ - 1)
      for (int i = 0; i < n_; ++i) {
        const Rank from = member_at(i);
        const Rank to = member_at(i + 1);
        const Span source = (step == first_step_ ? b_.input(from) : b_.output(from))[range];
        Operation op = step == 0 ? Operation::reduce(source, b_.input(to)[range], b_.output(to)[range])
                                 : Operation::copy(source, b_.output(to)[range]);
        op.count = carried_except(step == 0 ? i : i + 1) * bundle_.channels;
        op.traits = table.on_rail(ring_.rails[i]);
        const OpId end = schedule_.add(op);
        schedule_.require(delivered(flow), {end, Step::send});
        end_hop(i, end);
      }
  }

  Rank member_at(int position) const { return ring_.ranks[wrap(position, n_)]; }
  Rank rank_at(int position) const { return b_.job_rank(member_at(position)); }
  // Where that position's block starts in a vector that has one for each rank.
  Count start_of(int position) const { return is_allreduce_ ? 0 : member_at(position) * b_.count(); }

  Operation transfer(int i, int step, Range range) const {
    const Rank from = member_at(i);
    const Rank to = member_at(i + 1);
    if (step >= n_ - 1) {
      const bool from_input = step == first_step_;
      return Operation::copy(from_input ? b_.input(from)[range.shifted(-from * b_.count())] : b_.output(from)[range],
                             b_.output(to)[range]);
    }
    const Span target =
        !is_allreduce_ && step == n_ - 2 ? b_.output(to)[range.shifted(-to * b_.count())] : sums_(to)[range];
    return Operation::reduce(step == 0 ? b_.input(from)[range] : sums_(from)[range], b_.input(to)[range], target);
  }

  void add_slice(int i, const Operation& operation, int step, int slices, int slice) {
    const OpId op = schedule_.add(operation);
    std::vector<OpId>& own = sent_[i];
    const auto index = std::ssize(own);
    const auto after = [&](OpId earlier) {
      if (earlier != no_slice) schedule_.require(delivered(earlier), {op, Step::send});
    };
    if (own.empty() || own.back() == no_slice) {
      kernel_.after_entry(rank_at(i), {op, Step::send});
      kernel_.after_entry(rank_at(i + 1), {op, Step::apply});
    } else {
      schedule_.require(released(own.back()), {op, Step::send});
      schedule_.require(delivered(own.back()), {op, Step::apply});
    }
    if (index >= chunking_.window) after(own[index - chunking_.window]);
    // A loop starts when the last one is over; within it, a slice waits for the same slice of the step before.
    const auto needed = step == first_step_ ? index - slice - 1 : index - slices;
    if (needed >= 0) after(sent_[wrap(i - 1, n_)][needed]);
    // The result replaces a partial sum that the receiver passed on a lap ago. Saying so spares the checker the lap.
    if (is_allreduce_ && step >= n_ - 1)
      schedule_.require(released(sent_[wrap(i + 1, n_)][index - (n_ - 1) * slices]), {op, Step::apply});
    own.push_back(op);
  }

  void end_hop(int i, OpId last) const {
    kernel_.before_exit(rank_at(i), released(last));
    kernel_.before_exit(rank_at(i + 1), delivered(last));
  }

  const Kernel& kernel_;
  const Ring& ring_;
  Vector sums_;  ///< where partial sums wait
  Builder& b_ = kernel_.builder();
  Schedule& schedule_ = kernel_.schedule();
  std::vector<std::vector<OpId>> sent_;  ///< by position; a skipped slice repeats the one before it
};

}  // namespace

void ring(Builder& b, const Problem& problem) {
  const Launch launch(problem, Pattern::ring);
  const std::vector<Ring> all = rings(launch.search, problem.machine);
  const Collective collective = b.call().collective;
  const Vector sums =
      collective == Collective::reduce_scatter ? b.scratch(b.count() * b.size()) : [&](Rank r) { return b.output(r); };
  const std::vector<Bundle> bundles = launch.bundles(routes_of(all));
  Count last_block = 0;
  for (const Bundle& bundle : bundles) last_block = std::max(last_block, RingLayout(launch, bundle).last_block_size());
  const Kernel kernel(b, "ring", launch.channels, launch.method.protocol == Protocol::simple ? last_block : 0);
  if (collective == Collective::allgather)
    for (const Rank r : b.ranks()) b.copy(b.input(r), b.output(r)[b.call().received_block(r, r)]);
  for (const Bundle& bundle : bundles) RingWriter(kernel, launch, bundle, all[bundle.route], sums).add();
}

void chain(Builder& b, const Problem& problem) {
  const Launch launch(problem, Pattern::ring);
  const std::vector<Ring> all = rings(launch.search, problem.machine);
  const bool sums = b.call().collective == Collective::reduce;
  const Vector spare = b.scratch(sums ? b.count() : 0);
  const auto store = [&](Rank r) { return sums && r != b.root() ? spare(r) : b.output(r); };
  const Kernel kernel(b, "chain", launch.channels);
  if (!sums) b.copy(b.input(b.root()), b.output(b.root()));
  for (const Bundle& bundle : launch.bundles(routes_of(all))) {
    const Ring& ring = all[bundle.route];
    const auto start = std::ranges::find(ring.ranks, b.root()) - ring.ranks.begin() + (sums ? 1 : 0);
    Pipeline pipeline;
    std::vector<Pipeline::HopId> feeds;
    for (int hop = 0; hop < b.size() - 1; ++hop) {
      const int position = wrap(start + hop, b.size());
      const Rank to = ring.ranks[wrap(position + 1, b.size())];
      const Span source = hop == 0 ? b.input(ring.ranks[position]) : store(ring.ranks[position]);
      const Operation whole =
          sums ? Operation::reduce(source, b.input(to), store(to)) : Operation::copy(source, store(to));
      feeds = {pipeline.add({.whole = whole, .feeds = feeds, .rail = ring.rails[position]})};
    }
    pipeline.run(kernel, launch, bundle, bundle.share);
  }
}

}  // namespace collsim::nccl
