// Swing, by De Sensi, Bonato, Saam and Hoefler: recursive halving with partners that lie closer on a ring.
#include <algorithm>
#include <array>

#include "algorithms/carrier.hpp"
#include "algorithms/fold.hpp"
#include "algorithms/patterns.hpp"
#include "algorithms/plan.hpp"
#include "algorithms/standalone/partners.hpp"
#include "algorithms/standalone/standalone.hpp"
#include "algorithms/textbook.hpp"
#include "core/powers.hpp"

namespace collsim::standalone {
namespace {

// The steps among the first ranks, an even number, each of which has a block.
class SwingSteps {
 public:
  SwingSteps(Builder& b, const Blocks& blocks) : b_(b), blocks_(blocks) {}

  void reduce_scatter() {
    for (int step = 0; step < partners_.steps(); ++step)
      exchange("reduce-scatter", step, [&](Rank r, Rank partner, const std::vector<Piece>& pieces) {
        if (pieces.size() == 1) return b_.reduce(r, partner, range_of(pieces[0]));
        b_.reduce(b_.work(r), b_.work(partner), b_.pack(pieces));
      });
  }

  void allgather() {
    for (int step = partners_.steps() - 1; step >= 0; --step)
      exchange("allgather", step, [&](Rank r, Rank partner, const std::vector<Piece>& pieces) {
        if (pieces.size() == 1) return b_.copy(partner, r, range_of(pieces[0]));
        b_.copy(b_.work(partner), b_.work(r), pieces);
      });
  }

 private:
  static Range range_of(const Piece& piece) { return Range{0, piece.count}.shifted(piece.source); }

  // Marks the ranks that `rank` reaches from that step on.
  void mark_reach(Rank rank, int step, std::vector<bool>& marks, bool value) const {
    marks[rank] = value;
    for (; step < partners_.steps(); ++step) mark_reach(partners_.of(rank, step), step + 1, marks, value);
  }

  // A rank gives away the blocks of those that its partner will reach, and it will not.
  std::vector<int> given_away(Rank rank, int step) const {
    std::vector<bool> marks(blocks_.size());
    mark_reach(partners_.of(rank, step), step + 1, marks, true);
    mark_reach(rank, step + 1, marks, false);
    std::vector<int> given;
    for (int block = 0; block < blocks_.size(); ++block)
      if (marks[block]) given.push_back(block);
    return given;
  }

  // Ranks two apart do the same, two blocks apart.
  template <class Send>
  void exchange(std::string_view phase, int step, Send send) {
    b_.round(phase);
    b_.cut_into(blocks_);
    const std::array given{given_away(0, step), given_away(1, step)};
    for (Rank r = 0; r < blocks_.size(); ++r) {
      std::vector<int> own = given[r % 2];
      for (int& block : own) block = wrap(block + r - r % 2, blocks_.size());
      std::ranges::sort(own);
      std::vector<Piece> pieces;
      for (const int block : own) {
        const Range range = blocks_[block];
        if (pieces.empty() || (!range.empty() && range_of(pieces.back()).end != range.begin))
          pieces.push_back({range.begin, range.begin});
        pieces.back().count += range.size();
      }
      send(r, partners_.of(r, step), pieces);
    }
  }

  Builder& b_;
  const Blocks& blocks_;
  const Torus ring_ = Torus::ring(blocks_.size());
  const Partners partners_{ring_};
};

// Of an odd number of ranks, the last hands its work to the one before it.
void swing_on_ring(Builder& b, const Problem& /*problem*/) {
  if (b.size() == 1) return textbook::copy_own_blocks(b);
  const Collective collective = b.call().collective;
  const Rank last = b.size() - 1;
  const Rank last_active = last - b.size() % 2;
  std::vector<Count> shares(last_active + 1, b.count());
  shares.back() += (last - last_active) * b.count();
  const Blocks blocks = collective == Collective::allreduce ? split_evenly(b.count(), last_active + 1) : Blocks(shares);
  const Range all = blocks.run(0, blocks.size());
  SwingSteps steps(b, blocks);

  collective == Collective::allgather ? textbook::copy_own_blocks(b) : b.work_on_copy_of_input();
  if (last != last_active) {
    b.round("fold");
    collective == Collective::allgather ? textbook::send_block(b, last, last_active) : b.reduce(last, last_active, all);
  }
  if (collective != Collective::allgather) steps.reduce_scatter();
  if (collective == Collective::reduce_scatter) {
    b.round("copy");
    for (const Rank r : b.ranks()) b.copy(b.work(std::min(r, last_active))[b.call().sent_block(r, r)], b.output(r));
    return;
  }
  steps.allgather();
  if (last == last_active) return;
  b.round("unfold");
  b.copy(last_active, last, collective == Collective::allreduce ? all : Range{0, last * b.count()});
}

void swing_small_allreduce(Builder& b, const Torus& torus, const Torus::Course& course, Range part) {
  const textbook::Fold fold(b.size(), textbook::Fold::Survivor::odd);
  const Partners partners(torus, course);
  b.work_in([&b, part](Rank r) { return b.output(r)[part]; });
  b.round("copy");
  for (const Rank r : b.ranks()) b.copy(b.input(r)[part], b.work(r));
  fold.fold_whole(b);
  for (int step = 0; step < partners.steps(); ++step) {
    b.round("exchange");
    for (int v = 0; v < fold.survivors(); ++v)
      b.reduce(b.work(fold.rank_of(v)), b.work(fold.rank_of(partners.of(v, step))));
  }
  fold.unfold(b);
}

bool uses_all_axes(const Problem& problem) { return problem.settings.word("axes") == "all"; }

bool suits_all_axes(const Problem& problem) {
  const std::optional<Torus> torus = Torus::of(problem.machine);
  return torus && torus->within_point().length == 1 && torus->across_pods().length == 1 &&
         is_power_of_two(problem.call.ranks);
}

void swing(Builder& b, const Problem& problem) {
  if (!uses_all_axes(problem) && !is_small_vector(problem)) return carried(swing_on_ring)(b, problem);
  const Torus torus = uses_all_axes(problem)
                          ? *Torus::of(problem.machine)
                          : Torus::ring(textbook::Fold(b.size(), textbook::Fold::Survivor::odd).survivors());
  std::vector<Torus::Course> courses = torus.courses();
  if (!uses_all_axes(problem)) courses.resize(1);
  if (is_small_vector(problem)) {
    const Blocks parts = split_evenly(b.count(), static_cast<int>(courses.size()));
    return carry_side_by_side(b, problem, parts.size(), [&](Builder& own, int part) {
      swing_small_allreduce(own, torus, courses[part], parts[part]);
    });
  }
  std::vector<Colour> colours;
  colours.reserve(courses.size());
  for (const Torus::Course& course : courses) colours.push_back(Partners(torus, course).halving());
  run_colours(b, problem, colours, Rounds::shared);
}

// On a ring, the messages of each rank have p pieces in all.
bool has_few_pieces(const Problem& problem) {
  return problem.call.ranks <= 4096 || uses_all_axes(problem) || is_small_vector(problem);
}

double swing_operations(const Plan& plan) {
  const Problem& problem = plan.problem;
  if (!uses_all_axes(problem)) return 0;
  return 2.0 * static_cast<double>(problem.machine.torus.size()) * problem.call.ranks * ceil_log2(problem.call.ranks);
}

}  // namespace

std::vector<Algorithm> swing_algorithms() {
  std::vector<Algorithm> all = in_three_forms(
      {.name = "swing",
       .description =
           "Halving with partners 1, -1, 3, -5, ... ranks away, which share fewer links of a ring or a torus",
       .parameters = {Parameter::one_of("axes", {"all", "none"}, "none",
                                        "all, the default where it applies, uses every axis of a torus both ways at "
                                        "once; none takes the ranks for one ring")},
       .conditions = {{"a power of two of ranks that fill a box of one mesh or torus, one at each point, for axes: all",
                       [](const Problem& problem) { return !uses_all_axes(problem) || suits_all_axes(problem); }},
                      {"at most 4,096 ranks for a large vector with axes: none; bine takes more", has_few_pieces}},
       .build = swing,
       .complete =
           [](Problem& problem) { problem.settings.try_emplace("axes", suits_all_axes(problem) ? "all" : "none"); },
       .expected_operations = swing_operations});
  all.back().parameters.push_back(vector_parameter());
  return all;
}

}  // namespace collsim::standalone
