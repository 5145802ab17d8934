#include "libraries/nvshmem/reductions.hpp"

#include <fmt/core.h>

#include "algorithms/patterns.hpp"
#include "algorithms/plan.hpp"
#include "algorithms/registry.hpp"
#include "algorithms/stage.hpp"
#include "algorithms/textbook.hpp"
#include "libraries/nvshmem/algorithms.hpp"
#include "libraries/nvshmem/parameters.hpp"
#include "libraries/nvshmem/puts.hpp"

namespace collsim::nvshmem {
namespace {

constexpr Bytes largest_by_fcollect = 2_KiB;

Bytes scratch_of(const Problem& problem) { return Bytes(problem.settings.number("scratch")); }

// A sixteenth of the scratch's bytes. The library compares that with bytes in one algorithm, and elements in another.
int64_t work_space(const Problem& problem) { return scratch_of(problem).value() / 16; }

Span nth_vector(const Span& vectors, Count count, Count nth) { return vectors[Range{0, count}.shifted(nth * count)]; }

void copy_inputs(Builder& b, Puts& puts) {
  b.round("copy");
  for (const Rank pe : b.ranks()) puts.copy(b.input(pe), b.output(pe));
}

// Sets each PE's output to the sum of its first `terms` vectors.
void add_up(Builder& b, Puts& puts, const Vector& vectors, int terms) {
  for (int nth = 0; nth < terms; ++nth) {
    b.round("reduce");
    for (const Rank pe : b.ranks()) {
      const Span term = nth_vector(vectors(pe), b.count(), nth);
      nth == 0 ? puts.copy(term, b.output(pe)) : puts.reduce(term, b.output(pe));
    }
  }
}

void reduce_scatter_by_puts(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  const Vector received = b.scratch(b.count() * b.size());
  puts.in_turn("put", 0, b.size(), [&](Rank pe, Rank peer) {
    const Span source = textbook::source_of(b, pe, peer);
    const Span target = nth_vector(received(peer), b.count(), pe);
    pe == peer ? puts.copy(source, target) : puts.post(pe, peer, source, target, Puts::Format::plain);
  });
  puts.barrier();
  add_up(b, puts, received, b.size());
}

void load_own_sums(Builder& b, Puts& puts) {
  b.round("reduce");
  for (const Rank pe : b.ranks()) puts.load_sum(textbook::source_of(b, pe, pe), b.output(pe));
}

void reduce_scatter_by_nvls(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  load_own_sums(b, puts);
}

void nvls_one_shot(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  load_own_sums(b, puts);
  puts.sync();
}

void nvls_two_shot(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  const Blocks blocks = split_remainder_last(b.count(), b.size());
  const Vector sums = b.scratch(b.count());
  b.round("reduce-scatter");
  b.cut_into(blocks);
  for (const Rank pe : b.ranks())
    if (!blocks[pe].empty()) puts.load_sum(b.input(pe)[blocks[pe]], sums(pe)[blocks[pe]]);
  b.round("allgather");
  for (const Rank pe : b.ranks())
    if (!blocks[pe].empty()) puts.multicast(pe, sums(pe)[blocks[pe]], b.output(pe)[blocks[pe]], Puts::Format::plain);
  puts.barrier();
}

// Within each node, and then among the PEs that have the same place in their nodes.
void by_fcollects(Builder& b, const Problem& problem) {
  const std::vector<std::vector<Rank>> nodes = problem.machine.groups_by(&Slot::node);
  std::vector<std::vector<Rank>> rails(nodes[0].size());
  for (const std::vector<Rank>& node : nodes)
    for (size_t place = 0; place < node.size(); ++place) rails[place].push_back(node[place]);
  Puts puts(b, problem);
  Vector source = textbook::inputs_of(b);
  for (const std::vector<std::vector<Rank>>& teams : {nodes, rails}) {
    const int size = static_cast<int>(teams[0].size());
    if (size == 1) continue;
    const Vector collected = b.scratch(b.count() * size);
    for (const std::vector<Rank>& team : teams)
      textbook::run_stage(b, problem, {Collective::allgather, team, b.count(), source, collected},
                          *find_algorithm(Collective::allgather, "nvshmem"), {{"scope", problem.settings.at("scope")}});
    add_up(b, puts, collected, size);
    source = textbook::outputs_of(b);
  }
  if (b.size() == 1) copy_inputs(b, puts);
}

// The largest power of the radix within the team, and its exponent.
std::pair<int, int> exchanging_pes_and_phases(const Problem& problem) {
  const int64_t radix = problem.settings.number("radix");
  int pes = 1;
  int phases = 0;
  for (; pes * radix <= problem.call.ranks; ++phases) pes *= static_cast<int>(radix);
  return {pes, phases};
}

void recursive_exchange(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  const auto radix = static_cast<int>(problem.settings.number("radix"));
  const int inner = exchanging_pes_and_phases(problem).first;
  // Each sender puts its sum to its partners, one a turn, and they add it to their own.
  const auto add_to_partners = [&](const char* phase, Range senders, int turns, const auto& partner_and_turn) {
    const Vector received = b.scratch(b.count() * turns);
    std::vector<std::vector<Put>> by_turn(turns);
    for (auto pe = static_cast<Rank>(senders.begin); pe < senders.end; ++pe)
      for (const auto& [partner, turn] : partner_and_turn(pe))
        by_turn[turn].push_back({pe, partner, b.output(pe), nth_vector(received(partner), b.count(), turn)});
    for (const std::vector<Put>& turn : by_turn) {
      b.round(phase);
      for (const Put& put : turn) puts.post(put.from, put.to, put.source, put.target, Puts::Format::plain);
    }
    puts.fence();
    b.round(phase);
    for (const std::vector<Put>& turn : by_turn)
      for (const Put& put : turn) puts.post_signal(put.from, put.to);
    puts.await_signals(phase);
    for (const std::vector<Put>& turn : by_turn) {
      b.round("reduce");
      for (const Put& put : turn) puts.reduce(put.target, b.output(put.to));
    }
  };
  using Partners = std::vector<std::pair<Rank, int>>;

  copy_inputs(b, puts);
  if (inner < b.size())
    add_to_partners("fold", {inner, b.size()}, (b.size() - 1) / inner, [&](Rank pe) {
      return Partners{{pe % inner, pe / inner - 1}};
    });
  for (int stride = 1; stride < inner; stride *= radix)
    add_to_partners("exchange", {0, inner}, radix - 1, [&](Rank pe) {
      const int digit = pe / stride % radix;
      Partners partners;
      for (int turn = 0; turn < radix - 1; ++turn)
        partners.emplace_back(pe + ((digit + turn + 1) % radix - digit) * stride, turn);
      return partners;
    });
  for (Rank first = inner; first < b.size(); first += inner) {
    std::vector<Put> results;
    for (Rank pe = first; pe < std::min(first + inner, b.size()); ++pe)
      results.push_back({pe % inner, pe, b.output(pe % inner), b.output(pe)});
    puts.post_with_signals("unfold", results);
  }
  puts.await_signals("unfold");
}

Count segment_of(const Problem& problem) {
  return std::max<Count>(1, Bytes(work_space(problem)) / problem.call.element);
}

void segmented_reduce(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  const Count length = segment_of(problem);
  const Vector received = b.scratch(length);
  const Vector saved = b.scratch(length);
  copy_inputs(b, puts);
  for (Count begin = 0; begin < b.count(); begin += length) {
    const Range part{begin, std::min(b.count(), begin + length)};
    const auto own = [&](Rank pe) { return b.call().in_place() ? saved(pe)[{0, part.size()}] : b.input(pe)[part]; };
    b.round("copy");
    for (const Rank pe : b.ranks()) puts.copy(b.input(pe)[part], own(pe));
    const auto at_once = static_cast<int>(std::min<Count>(b.size(), length / part.size()));
    for (int first = 1; first < b.size(); first += at_once) {
      const int end = std::min(b.size(), first + at_once);
      puts.in_turn("put", first, end, [&](Rank pe, Rank peer) {
        const Span target = nth_vector(received(peer), part.size(), b.next(peer, -pe) - first);
        puts.post(pe, peer, own(pe), target, Puts::Format::plain);
      });
      puts.barrier();
      for (int nth = 0; nth < end - first; ++nth) {
        b.round("reduce");
        for (const Rank pe : b.ranks()) puts.reduce(nth_vector(received(pe), part.size(), nth), b.output(pe)[part]);
      }
      puts.sync();
    }
  }
}

double segmented_operations(const Plan& plan) {
  const Count segments = plan.problem.call.count / segment_of(plan.problem);
  return one_for_each_pair(plan) * (1 + static_cast<double>(segments) * (3 + 2 * std::log2(plan.problem.call.ranks)));
}

bool switch_adds(const Problem& problem) {
  const Call& call = problem.call;
  if (call.collective == Collective::allreduce)
    return !call.has_integers &&
           (call.element == 4_B || (call.element == 2_B && call.count % call.ranks == 0 && call.count > call.ranks));
  return call.element >= 4_B || (call.element == 2_B && !call.has_integers && call.ranks % 2 == 0);
}

bool fits_half_the_scratch(const Problem& problem) {
  return problem.call.element * problem.call.count * problem.call.ranks <= scratch_of(problem) / 2;
}

bool suits_fcollects(const Problem& problem) {
  const Call& call = problem.call;
  return problem.settings.word("scope") == "block" && call.element >= 4_B && call.count % 2 == 0 &&
         call.size() <= largest_by_fcollect && fits_half_the_scratch(problem) && is_block_placed(problem.machine);
}

bool suits_recursive_exchange(const Problem& problem) {
  const int64_t radix = problem.settings.number("radix");
  return problem.call.count * (radix - 1 + (radix + 1) * exchanging_pes_and_phases(problem).second) <=
         work_space(problem);
}

Choice choose_reduce(const Problem& problem) {
  if (may_multicast(problem) && switch_adds(problem)) {
    const int64_t forced = problem.settings.number("force");
    const int64_t most = problem.settings.number("nvls_threshold");
    if (problem.call.in_place()) return choice_of("nvshmem-nvls-two-shot", problem, "the switch adds, in place");
    const bool at_once = forced > 2 ? forced == 4 : problem.call.count <= most;
    return choice_of(at_once ? "nvshmem-nvls-one-shot" : "nvshmem-nvls-two-shot", problem,
                     forced > 2 ? fmt::format("{} is forced", forced)
                                : fmt::format("the switch adds, and count {} {}", at_once ? "<=" : ">", most));
  }
  if (suits_fcollects(problem)) return choice_of("nvshmem-fcollect", problem, "at most 2 KiB, at block scope");
  if (suits_recursive_exchange(problem))
    return choice_of("nvshmem-recursive-exchange", problem, "all its phases fit the scratch");
  return choice_of("nvshmem-segmented", problem, "too many elements for a recursive exchange");
}

Choice choose_reduce_scatter(const Problem& problem) {
  if (problem.settings.number("force") == 2) return choice_of("nvshmem-one-shot", problem, "2 is forced");
  return may_multicast(problem) && switch_adds(problem)
             ? choice_of("nvshmem-nvls", problem, "the switch adds")
             : choice_of("nvshmem-one-shot", problem, "no switch adds these elements");
}

Parameter scratch_parameter() { return Parameter::size("scratch", 512_KiB, "NVSHMEM_REDUCE_SCRATCH_SIZE"); }

std::vector<Algorithm> allreduce_algorithms() {
  const Parameter radix = Parameter::integer("radix", 2, 1024, 2, "NVSHMEM_REDUCE_RECEXCH_KVAL");
  const Condition floats{"float32, or 16-bit floats in a count that is a multiple of the PEs and larger", switch_adds};
  return textbook::for_collective(
      Collective::allreduce,
      {{.name = "nvshmem-nvls-one-shot",
        .description = "Each PE loads the whole sum from the switch",
        .parameters = {scope_parameter(), barrier_radix_parameter()},
        .conditions = {multicast_condition(), floats, separate_buffers()},
        .cost = {"alpha + p n beta, and a barrier"},
        .build = nvls_one_shot},
       {.name = "nvshmem-nvls-two-shot",
        .description = "Each PE loads the sum of one block from the switch, and multicasts it",
        .parameters = {scope_parameter(), barrier_radix_parameter()},
        .conditions = {multicast_condition(), floats},
        .cost = {"2 (alpha + n beta), and a barrier"},
        .build = nvls_two_shot},
       {.name = "nvshmem-fcollect",
        .description = "An fcollect and a local sum within each node, and again across the nodes",
        .parameters = {scope_parameter(), scratch_parameter()},
        .conditions = {{"block scope, PEs placed in blocks, and an even count of elements of 4 bytes or more: at most "
                        "2 KiB, and half the scratch for all PEs",
                        suits_fcollects}},
        .cost = {"that of two fcollects, plus n gamma for each vector that they bring"},
        .build = by_fcollects},
       {.name = "nvshmem-recursive-exchange",
        .description = "In each phase a PE puts its whole sum to radix - 1 partners, and adds theirs",
        .parameters = {scope_parameter(), radix, scratch_parameter()},
        .conditions = {{"count x (radix - 1 + (radix + 1) x phases) within a sixteenth of the scratch",
                        suits_recursive_exchange}},
        .cost = {"log2(p) (2 alpha + (n + 8) beta + n gamma)",
                 [](const CostTerms& t) {
                   return textbook::log_p(t) * (2 * t.alpha + (t.n + 8) * t.beta + t.n * t.gamma);
                 }},
        .build = recursive_exchange},
       {.name = "nvshmem-segmented",
        .description = "Each PE puts a sixteenth of the scratch at a time to each other, between barriers",
        .parameters = {scope_parameter(), barrier_radix_parameter(), scratch_parameter()},
        .cost = {"(p-1) n (beta + gamma), and alpha and two barriers for each segment and peer"},
        .build = segmented_reduce,
        .expected_operations = segmented_operations,
        .how_to_shrink = [](const Plan& /*plan*/) { return "use fewer ranks, a smaller size or a larger scratch"; }},
       selector({Parameter::integer("force", 0, 4, 0, "NVSHMEM_REDUCE_ALGO: 3 is two-shot, and 4 one-shot"),
                 Parameter::integer("nvls_threshold", 0, 1 << 30, 2048, "NVSHMEM_REDUCE_NVLS_THRESHOLD, in elements"),
                 nvls_parameter(), radix, scratch_parameter()},
                choose_reduce)});
}

std::vector<Algorithm> reduce_scatter_algorithms() {
  return textbook::for_collective(
      Collective::reduce_scatter,
      {{.name = "nvshmem-one-shot",
        .description = "Each PE puts a block into every other's scratch; after a barrier each adds up its own",
        .parameters = {scope_parameter(), barrier_radix_parameter(), scratch_parameter()},
        .conditions = {{"a size within half of algorithm.scratch; the library aborts beyond it",
                        fits_half_the_scratch}},
        .cost = {"alpha + (p-1)/p n (beta + gamma), and a barrier"},
        .build = reduce_scatter_by_puts,
        .expected_operations = one_for_each_pair},
       {.name = "nvshmem-nvls",
        .description = "Each PE loads the sum of its block from the switch",
        .parameters = {scope_parameter()},
        .conditions = {multicast_condition(),
                       {"elements of 4 bytes or more, or 16-bit floats on an even team", switch_adds}},
        .cost = {"alpha + n beta"},
        .build = reduce_scatter_by_nvls},
       selector({Parameter::integer("force", 0, 3, 0, "NVSHMEM_REDUCESCATTER_ALGO: 2 is one-shot, and 3 NVLS"),
                 nvls_parameter(), scratch_parameter()},
                choose_reduce_scatter)});
}

}  // namespace

std::vector<Algorithm> reduction_algorithms() {
  std::vector<Algorithm> all = allreduce_algorithms();
  std::ranges::move(reduce_scatter_algorithms(), std::back_inserter(all));
  return all;
}

}  // namespace collsim::nvshmem
