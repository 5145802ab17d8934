#include "libraries/nccl/algorithms.hpp"

#include <fmt/core.h>

#include <cmath>

#include "algorithms/plan.hpp"
#include "libraries/library.hpp"
#include "libraries/nccl/implementation.hpp"
#include "libraries/nccl/schedules/channels.hpp"
#include "libraries/nccl/schedules/estimates.hpp"
#include "libraries/nccl/schedules/schedules.hpp"
#include "libraries/nccl/software.hpp"
#include "libraries/nccl/symmetric.hpp"
#include "platform/software.hpp"

namespace collsim {
namespace {

using namespace nccl;
using enum Collective;

constexpr const char* send_recv_name = "nccl-p2p";

Parameter protocol_parameter(std::vector<std::string> protocols) {
  protocols.insert(protocols.begin(), "auto");
  return Parameter::one_of("protocol", protocols, "auto", "auto is NCCL's choice");
}

Parameter channels_parameter(const std::string& help) {
  return Parameter::integer("channels", 0, most_channels, 0, help);
}

std::vector<Parameter> collective_parameters() {
  return {protocol_parameter(all_names<Protocol>()), channels_parameter("at most this many; 0 is NCCL's choice"),
          Parameter::one_of("replay", {"stream", "chunks"}, "stream", "chunks replays every slice, which is slow")};
}

struct Estimate {
  Method method;
  Seconds time;
};

// What NCCL would weigh, best first.
std::vector<Estimate> ranking(const std::vector<Pattern>& patterns, const Problem& problem, const Search& search) {
  const Implementation& library = implementation_on(problem.machine);
  std::vector<Estimate> all;
  for (const Pattern pattern : patterns)
    for (const Protocol protocol : all_values<Protocol>()) {
      const Method method{pattern, protocol};
      if (is_candidate(method, problem, search)) all.push_back({method, library.estimate(method, problem, search)});
    }
  std::ranges::stable_sort(all, {}, &Estimate::time);
  return all;
}

void resolve(Pattern pattern, Problem& problem) {
  problem.settings.insert({{"protocol", "auto"}, {"channels", 0}});
  const Search search(problem);
  const std::vector<Estimate> ranked = ranking({pattern}, problem, search);
  if (ranked.empty()) return;  // a condition says why
  const Method method = ranked[0].method;
  const auto forced = static_cast<int>(problem.settings.number("channels"));
  const int channels = forced > 0 ? forced : default_channels(method, problem.call, search);
  problem.settings["protocol"] = name_of(method.protocol);
  problem.settings["channels"] = std::ssize(channel_shares(method.protocol, problem.call, channels));
}

auto or_local_copy(void (*build)(Builder&, const Problem&)) {
  return [build](Builder& b, const Problem& problem) {
    if (b.size() > 1) return build(b, problem);
    b.round("copy");
    b.copy(b.input(0), b.output(0));
  };
}

struct Family {
  Pattern pattern;
  std::vector<Collective> collectives;
  void (*build)(Builder&, const Problem&);
  std::string description;
  std::string cost;
  std::string needs;
};

std::vector<Family> families() {
  return {
      {Pattern::ring,
       {allreduce},
       ring,
       "Pipelined rings, one a channel",
       "2 (p-1) (alpha + n/p beta), for one slice a step"},
      {Pattern::ring,
       {allgather, reduce_scatter},
       ring,
       "Pipelined rings, one a channel",
       "(p-1) (alpha + n/p beta), for one slice a step"},
      {Pattern::ring,
       {broadcast, reduce},
       chain,
       "A pipeline along each ring",
       "(p-1) alpha + (p+k-2) n/k beta, for k slices"},
      {Pattern::tree,
       {allreduce},
       tree,
       "Up and down two binary trees of nodes, and a chain in each node",
       "2 log2(p) alpha + 2 n beta, nearly, for many slices"},
      {Pattern::collnet_direct,
       {allreduce},
       collnet_direct,
       "Each head sums its part of its node's data, and the fabric sums the heads'",
       "4 alpha + n/heads beta, nearly, for many slices",
       "several nodes with platform.fabric.sharp=true, each with an NVSwitch and at most 8 GPUs"},
      {Pattern::collnet_chain,
       {allreduce},
       collnet_chain,
       "Up a chain in each node, summed by the fabric, and down again",
       "2 gpus alpha + n/nics beta, nearly, for many slices",
       "several nodes with platform.fabric.sharp=true, each with at most 8 NVIDIA GPUs"},
      {Pattern::nvls,
       {allreduce},
       nvls,
       "The switch sums each head's part, and multicasts it",
       "2 alpha + (1 + 1/p) n beta, nearly, for many slices",
       "one node or NVLink domain whose switch reduces, or several with platform.fabric.sharp=true"},
      {Pattern::nvls,
       {allgather, reduce_scatter},
       nvls,
       "The switch multicasts or sums each block",
       "alpha + n beta",
       "one node or NVLink domain whose switch reduces"},
      {Pattern::nvls_tree,
       {allreduce},
       nvls_tree,
       "The switch sums within each node, and its heads run two trees",
       "2 (1 + log2(nodes)) alpha + 2 n/heads beta, nearly, for many slices",
       "several nodes whose switches reduce, with two NICs or more in use"},
      {Pattern::pat,
       {allgather, reduce_scatter},
       pat,
       "Every block follows a binomial tree",
       "log2(p) alpha + (p-1)/p n beta",
       "one GPU a node, and NCCL 2.23 or later"},
  };
}

std::string nvls_limits(Collective collective) {
  if (collective == allgather) return "at most 32 ranks";
  return std::string(collective == allreduce ? "" : "at most 32 ranks, and ") + "a type of more than 8 bits";
}

bool replays_chunks(const Plan& plan) { return plan.problem.settings.word("replay") == "chunks"; }

// Each rank receives the whole vector in slices, and in an allreduce twice; through a switch, it moves a share.
double slices_moved(const Plan& plan, Pattern pattern) {
  const Call& call = plan.problem.call;
  if (call.ranks == 1 || !replays_chunks(plan)) return 0;
  const Launch launch(plan.problem, pattern);
  const Count slice = launch.chunking({.share = {0, call.count / launch.channels}}).slice;
  const bool by_switch = pattern == Pattern::nvls || pattern == Pattern::nvls_tree;
  const int hops = by_switch ? launch.search.node_count() : call.ranks - 1;
  const double slices = static_cast<double>(call.size() / call.element) / static_cast<double>(slice);
  return std::max(slices, launch.circles() ? call.ranks : 0.0) * hops * (call.collective == allreduce ? 2 : 1);
}

// PAT has a few operations for each rank, however it is replayed.
void add_size_forecast(Algorithm& algorithm, Pattern pattern) {
  if (pattern == Pattern::pat) return;
  algorithm.expected_operations = [pattern](const Plan& plan) { return slices_moved(plan, pattern); };
  algorithm.how_to_shrink = [](const Plan& plan) {
    return replays_chunks(plan) ? "leave out the algorithm's replay=chunks, which makes an operation of every slice"
                                : "use fewer ranks";
  };
}

Condition channels_exist() {
  return {"at most 64 channels, or 128 on one node of AMD GPUs", [](const Problem& p) {
            const int64_t channels = p.settings.number("channels");
            return channels <= 64 || channels <= Search(p).channel_limit;
          }};
}

Algorithm entry_for(const Family& family, Collective collective) {
  const Pattern pattern = family.pattern;
  Algorithm algorithm{.name = name_of(pattern),
                      .collective = collective,
                      .libraries = {Library::nccl},
                      .description = family.description,
                      .parameters = collective_parameters(),
                      .conditions = {channels_exist()},
                      .cost = {family.cost},
                      .build = or_local_copy(family.build),
                      .complete = [pattern](Problem& problem) { resolve(pattern, problem); }};
  add_size_forecast(algorithm, pattern);
  if (family.needs.empty()) return algorithm;
  algorithm.conditions.push_back({family.needs, [pattern](const Problem& p) {
                                    return is_possible({pattern, Protocol::simple}, p, Search(p));
                                  }});
  algorithm.conditions.push_back(
      {"the simple protocol", [](const Problem& p) { return p.settings.word("protocol") == "simple"; }});
  if (pattern == Pattern::pat)
    algorithm.cost.seconds = [](const CostTerms& t) {
      return std::log2(t.p) * t.alpha + (t.p - 1) / t.p * t.n * t.beta;
    };
  else if (pattern == Pattern::nvls || pattern == Pattern::nvls_tree)
    algorithm.conditions.insert(algorithm.conditions.begin(),
                                {{"software.nccl.nvls.enabled to be true",
                                  [](const Problem& p) { return p.software->get<NcclSoftware>().setup.nvls; }},
                                 {nvls_limits(collective), [](const Problem& p) { return suits_nvls(p.call); }}});
  return algorithm;
}

Algorithm send_recv_entry(Collective collective) {
  Algorithm algorithm{
      .name = send_recv_name,
      .collective = collective,
      .libraries = {Library::nccl},
      .description = "Grouped sends and receives, which cross to the target's rail inside the node",
      .parameters = {protocol_parameter({"ll", "simple"}), channels_parameter("for each peer; 0 is NCCL's choice")},
      .cost = {collective == sendrecv || collective == Collective::send
                   ? "alpha + n beta"
                   : "alpha + (p-1)/p n beta, while all sends fit the channels"},
      .build = or_local_copy(send_recv),
      .complete = [](Problem& problem) {
        Setting& channels = problem.settings["channels"];
        if (channels == Setting(0)) channels = channels_per_peer(problem, Search(problem));
      }};
  if (collective == alltoall)
    algorithm.parameters.push_back(Parameter::one_of("replay", {"stream", "chunks"}, "stream",
                                                     "chunks gives every send its own latency, which is slow"));
  algorithm.conditions = {channels_exist()};
  if (definition_of(collective).has_block_per_pair() || collective == sendrecv)
    algorithm.conditions.push_back(separate_buffers());
  return algorithm;
}

Choice choose_by_cost(const Problem& problem, const Search& search) {
  const std::vector<Estimate> ranked = ranking(all_values<Pattern>(), problem, search);
  const auto text = [&](size_t place) {
    const Estimate& entry = ranked[place];
    return fmt::format("{} {} at {}", name_of(entry.method.pattern), name_of(entry.method.protocol),
                       to_string(entry.time));
  };
  Choice choice{name_of(ranked[0].method.pattern), problem.settings,
                fmt::format("{}'s cost model puts {}", implementation_on(problem.machine).name(), text(0))};
  if (ranked.size() > 1) choice.rule += ", before " + text(1);
  choice.settings["protocol"] = name_of(ranked[0].method.protocol);
  return choice;
}

Choice choose_send_recv(const Problem& problem, const Search& /*search*/) {
  return {send_recv_name, problem.settings, fmt::format("{} has only this", implementation_on(problem.machine).name())};
}

Algorithm selector(Collective collective, std::vector<Parameter> parameters,
                   Choice (*otherwise)(const Problem&, const Search&)) {
  const auto select = [otherwise](const Problem& problem) {
    const Search search(problem);
    const std::optional<Choice> preferred = implementation_on(problem.machine).preferred(problem, search);
    return preferred ? *preferred : otherwise(problem, search);
  };
  return {.name = "nccl",
          .collective = collective,
          .libraries = {Library::nccl},
          .description = "Whatever NCCL, or on AMD GPUs RCCL, would choose",
          .parameters = std::move(parameters),
          .select = select};
}

}  // namespace

bool nccl_offers(const Problem& problem, const std::string& algorithm, const std::string& protocol) {
  const Search search(problem);
  for (const Pattern pattern : all_values<Pattern>())
    for (const Protocol known : all_values<Protocol>())
      if (algorithm == name_of(pattern) && protocol == name_of(known))
        return is_possible({pattern, known}, problem, search) &&
               implementation_on(problem.machine).is_enabled({pattern, known}, search);
  return false;
}

Choice nccl_cost_model_choice(const Problem& problem) { return choose_by_cost(problem, Search(problem)); }

std::vector<Algorithm> nccl_algorithms() {
  std::vector<Algorithm> all;
  for (const Family& family : families())
    for (const Collective collective : family.collectives) all.push_back(entry_for(family, collective));
  std::ranges::move(symmetric_algorithms(), std::back_inserter(all));
  for (const Collective collective : {allreduce, allgather, reduce_scatter, broadcast, reduce})
    all.push_back(selector(collective, collective_parameters(), choose_by_cost));
  for (const Collective collective :
       {alltoall, gather, scatter, sendrecv, allgatherv, gatherv, scatterv, alltoallv, Collective::send}) {
    all.push_back(send_recv_entry(collective));
    all.push_back(selector(collective, all.back().parameters, choose_send_recv));
  }
  return all;
}

}  // namespace collsim
