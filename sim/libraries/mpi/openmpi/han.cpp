#include "libraries/mpi/openmpi/han.hpp"

#include <bit>
#include <utility>

#include "algorithms/plan.hpp"
#include "algorithms/stage.hpp"
#include "algorithms/tree.hpp"
#include "libraries/mpi/algorithms.hpp"
#include "libraries/mpi/software.hpp"

namespace collsim::mpi {
namespace {

using textbook::inputs_of;
using textbook::outputs_of;
using textbook::run_stage;
using textbook::Stage;

constexpr const char* han_name = "openmpi-han";
constexpr Release first_with_han{5, 0};
constexpr Bytes han_segment = 64_KiB;

// The stages that do not block are those of the component libnbc, which chooses by rules of its own. Its binomial
// trees swap the root with rank 0.
void run_nonblocking(Builder& b, const Problem& problem, Stage stage) {
  const size_t ranks = stage.members.size();
  const auto run = [&](const char* name, const Settings& settings = {}) {
    run_stage(b, problem, stage, *find_algorithm(stage.collective, name), settings);
  };
  if (stage.collective == Collective::broadcast) {
    if (ranks <= 4) return run("linear");
  } else if (ranks > 2 && stage.count >= static_cast<Count>(std::bit_floor(ranks))) {
    return run("rabenseifner");
  } else if (ranks <= 4 && b.call().element * stage.count >= 64_KiB) {
    return run("pipeline", {{"segment", (8_KiB).value()}});
  }
  std::swap(stage.members[0], stage.members[std::exchange(stage.root, 0)]);
  run("binomial");
}

class Han {
 public:
  Han(Builder& b, const Problem& problem) : b_(b), problem_(problem), nodes_(problem.machine.groups_by(&Slot::node)) {
    for (size_t node = 0; node < nodes_.size(); ++node)
      if (const auto found = std::ranges::find(nodes_[node], b.root());
          found != nodes_[node].end() && b.call().definition().has_root()) {
        root_node_ = static_cast<int>(node);
        leader_place_ = static_cast<int>(found - nodes_[node].begin());
      }
    for (const std::vector<Rank>& node : nodes_) leaders_.push_back(node[leader_place_]);
  }

  void build() {
    using enum Collective;
    const Vector input = inputs_of(b_);
    const Vector output = outputs_of(b_);
    switch (b_.call().collective) {
      case allreduce:
        return pipeline({{Level::node, reduce, input, output},
                         {Level::leaders, reduce, output, output},
                         {Level::leaders, broadcast, output, output},
                         {Level::node, broadcast, output, output}});
      case reduce: {
        const Vector sums = textbook::partial_sums(b_);
        return pipeline({{Level::node, reduce, input, sums}, {Level::leaders, reduce, sums, sums}});
      }
      case broadcast:
        return pipeline({{Level::leaders, broadcast, input, output}, {Level::node, broadcast, output, output}});
      case allgather: gather_blocks(leaders_); return within_nodes(broadcast, b_.count() * b_.size(), output, output);
      case gather: return gather_blocks({b_.root()});
      case scatter: return scatter_blocks();
      default:
        within_nodes(barrier, 0, input, output);
        among_leaders(barrier, 0, input, output);
        within_nodes(barrier, 0, input, output);
    }
  }

 private:
  enum class Level { node, leaders };

  struct PipelineStage {
    Level level;
    Collective collective;
    Vector input;
    Vector output;
  };

  void within_nodes(Collective collective, Count count, const Vector& input, const Vector& output) {
    b_.fix_phase("node " + name_of(collective));
    for (const std::vector<Rank>& node : nodes_)
      run_stage(b_, problem_, {collective, node, count, input, output, leader_place_}, "openmpi");
  }

  Stage leaders_stage(Collective collective, Count count, const Vector& input, const Vector& output) {
    b_.fix_phase("fabric " + name_of(collective));
    return {collective, leaders_, count, input, output, root_node_};
  }

  void among_leaders(Collective collective, Count count, const Vector& input, const Vector& output) {
    run_stage(b_, problem_, leaders_stage(collective, count, input, output), "openmpi");
  }

  // Each stage is one segment behind the last. A leader starts its stages among the leaders, makes those within its
  // node, and then waits for the former.
  void pipeline(const std::vector<PipelineStage>& stages) {
    const Count length = textbook::segment_length(b_.call(), problem_.settings);
    const Count segments = ceil_div(b_.count(), length);
    for (Count step = 0; step < segments + std::ssize(stages) - 1; ++step) {
      std::vector<OpId> requests;
      for (const Level level : {Level::leaders, Level::node})
        for (Count nth = std::max<Count>(0, step - segments + 1); nth <= step && nth < std::ssize(stages); ++nth) {
          const PipelineStage& stage = stages[nth];
          if (stage.level != level) continue;
          const Range part = intersection(Range{0, length}.shifted((step - nth) * length), {0, b_.count()});
          const Vector input = [&](Rank rank) { return stage.input(rank)[part]; };
          const Vector output = [&](Rank rank) { return stage.output(rank)[part]; };
          if (level == Level::node)
            within_nodes(stage.collective, part.size(), input, output);
          else if (step == 0)  // nothing could overlap it, so it blocks
            among_leaders(stage.collective, part.size(), input, output);
          else if (segments == 1)
            run_nonblocking(b_, problem_, leaders_stage(stage.collective, part.size(), input, output));
          else
            start(leaders_stage(stage.collective, part.size(), input, output), requests);
        }
      for (const OpId request : requests)
        b_.sequencer().end_step_after(b_.schedule().operations[request].from, delivered(request));
    }
  }

  // Adds to `requests` an operation on each member that ends when its part does.
  void start(const Stage& stage, std::vector<OpId>& requests) {
    const auto wait_on = [&](Builder& b, Rank rank) { return b.add(Operation::on(b.job_rank(rank), Action::wait)); };
    Sequencer rounds(b_.schedule());
    b_.round("start");
    for (const Rank rank : stage.members) rounds.end_step_after(b_.job_rank(rank), delivered(wait_on(b_, rank)));
    Builder background = b_.ordered_by(rounds);
    run_nonblocking(background, problem_, stage);
    background.round("complete");
    for (const Rank rank : stage.members) requests.push_back(wait_on(background, rank));
    rounds.finish();
  }

  Count node_count() const { return b_.count() * std::ssize(nodes_[0]); }

  void gather_blocks(const std::vector<Rank>& receivers) {
    const Vector of_node = b_.scratch(node_count());
    const Vector by_node = in_node_order(outputs_of(b_));
    within_nodes(Collective::gather, b_.count(), inputs_of(b_), of_node);
    among_leaders(b_.call().collective, node_count(), of_node, by_node);
    for (const Rank rank : receivers) reorder(by_node(rank), b_.output(rank), false);
  }

  void scatter_blocks() {
    const Vector of_node = b_.scratch(node_count());
    const Vector by_node = in_node_order(inputs_of(b_));
    reorder(b_.input(b_.root()), by_node(b_.root()), true);
    among_leaders(Collective::scatter, node_count(), by_node, of_node);
    within_nodes(Collective::scatter, b_.count(), of_node, outputs_of(b_));
  }

  // Where the blocks of that buffer lie node by node.
  Vector in_node_order(const Vector& buffer) {
    return problem_.machine.has_consecutive_nodes() ? buffer : b_.scratch(b_.count() * b_.size());
  }

  void reorder(const Span& source, const Span& target, bool into_node_order) {
    if (b_.same_memory(source, target)) return;
    std::vector<Piece> pieces;
    for (const std::vector<Rank>& node : nodes_)
      for (const Rank rank : node) {
        pieces.push_back({rank * b_.count(), std::ssize(pieces) * b_.count(), b_.count()});
        if (!into_node_order) std::swap(pieces.back().source, pieces.back().target);
      }
    b_.fix_phase("reorder");
    b_.round("reorder");
    b_.copy(source, target, pieces);
  }

  Builder& b_;
  const Problem& problem_;
  std::vector<std::vector<Rank>> nodes_;
  int root_node_ = 0;
  int leader_place_ = 0;  ///< within each node: the root's own
  std::vector<Rank> leaders_;
};

bool suits_han(const Problem& problem) {
  const Collective collective = problem.call.collective;
  return collective == Collective::allreduce || collective == Collective::barrier || problem.machine.has_equal_nodes();
}

double han_operations(const Plan& plan) {
  const Call& call = plan.problem.call;
  const Count segments = call.count / textbook::segment_length(call, plan.problem.settings);
  return static_cast<double>(segments) * call.ranks * (call.collective == Collective::allreduce ? 2 : 1);
}

}  // namespace

void add_han_algorithms(Registry& all) {
  using enum Collective;
  for (const Collective collective : {allreduce, reduce, broadcast, allgather, gather, scatter, barrier}) {
    Algorithm han{.name = han_name,
                  .collective = collective,
                  .description = "Open MPI's HAN: stages within each node and among the nodes' leaders",
                  .cost = {"the sum of its stages"},
                  .build = [](Builder& b, const Problem& problem) { Han(b, problem).build(); }};
    if (collective != allreduce && collective != barrier)
      han.conditions.push_back({"equally many ranks on each node", suits_han});
    if (collective == allreduce || collective == reduce || collective == broadcast) {
      han = textbook::segmented(std::move(han), han_segment);
      han.cost.formula += " for the first segment, and about the slower level's for each further one";
      han.expected_operations = han_operations;
      han.how_to_shrink = [](const Plan& /*plan*/) { return "use fewer ranks, or openmpi-han with a larger segment"; };
    }
    all.push_back(std::move(han));
  }
}

bool has_han(const SoftwareStack& software) { return software.get<MpiSoftware>().openmpi_release >= first_with_han; }

std::optional<Choice> han_choice(const Problem& problem) {
  if (!problem.software || !has_han(*problem.software) || !find_algorithm(problem.call.collective, han_name) ||
      !has_two_levels(problem.machine) || !suits_han(problem))
    return std::nullopt;
  return Choice{han_name, {}, "from 5.0 on, ranks that share several nodes go by HAN"};
}

}  // namespace collsim::mpi
