#include "libraries/nccl/symmetric.hpp"

#include <fmt/core.h>

#include <cmath>

#include "libraries/library.hpp"
#include "libraries/nccl/schedules/all_pairs.hpp"
#include "platform/software.hpp"

namespace collsim::nccl {
namespace {

constexpr const char* symmetric_name = "nccl-symmetric";
constexpr int most_blocks = 64;
// NCCL's model has an LL kernel's block work through this many bytes for each byte of payload.
constexpr int ll_work = 9;

struct SymmetricKernel {
  const char* name;
  bool is_ll;
  bool multicasts;
};

constexpr std::array<SymmetricKernel, 4> symmetric_kernels{
    {{"ll", true, false}, {"ll-multicast", true, true}, {"load-store", false, false}, {"multicast", false, true}}};

bool has_kernel(const SymmetricKernel& kernel, Collective collective) {
  return collective == Collective::allreduce || collective == Collective::allgather ||
         (collective == Collective::reduce_scatter && !(kernel.is_ll && kernel.multicasts));
}

bool suits_type(const Call& call) {
  return call.collective == Collective::allgather || (!call.has_integers && call.element <= 4_B);
}

double softplus(double x) { return x > 30 ? x : std::log1p(std::exp(x)); }

// NCCL's estimate in microseconds, from rates in GiB/s.
double kernel_estimate(const SymmetricKernel& kernel, int blocks, const Call& call, Gpu generation) {
  const bool is_allreduce = call.collective == Collective::allreduce;
  const bool is_blackwell = generation == Gpu::blackwell;
  const double n = call.ranks;
  const auto m = static_cast<double>((call.element * call.count).value());
  double volume = ll_work * n * m;
  double gain = kernel.multicasts ? 1.1 : 1;
  double base = !is_blackwell ? 4.5 : call.collective == Collective::allgather ? 8.5 : 11;
  if (!kernel.is_ll) {
    volume = !is_allreduce ? (n - 1) * m : kernel.multicasts ? m + m / n : 2 * m * (n - 1) / n;
    gain = !kernel.multicasts ? 1 : is_allreduce ? n : 0.55 * n;
    base = !is_blackwell ? 7.8 : is_allreduce ? 19.5 : 13;
  }
  const double of_block = is_blackwell ? 55 : is_allreduce ? 65 : 44;
  const double peak = is_allreduce && kernel.multicasts ? (is_blackwell ? 1000 : 480) : (is_blackwell ? 600 : 320);
  const double rate = peak - of_block * std::log1p(std::expm1(peak / of_block) * std::exp(-blocks * gain));
  return base + softplus(volume / (rate * 0x1p30 / 1e6) - 1);
}

struct KernelLaunch {
  const SymmetricKernel* kernel;
  int blocks;
  double time;

  double cost() const { return time * (1 + 0.025 * blocks); }
};

// The fewest blocks that come within 2.5 % of the most.
KernelLaunch launch_of(const SymmetricKernel& kernel, const Call& call, Gpu generation) {
  const auto time = [&](int blocks) { return kernel_estimate(kernel, blocks, call, generation); };
  const auto most = static_cast<int>(
      kernel.multicasts && !kernel.is_ll ? ceil_div(generation == Gpu::blackwell ? 32 : 16, call.ranks) : most_blocks);
  int blocks = 1;
  while (time(blocks) > 1.025 * time(most)) ++blocks;
  return {&kernel, blocks, time(blocks)};
}

// Of the kernel that is `wanted`, or of the best for "auto".
std::optional<KernelLaunch> best_launch(const std::string& wanted, const Call& call, const Search& search) {
  if (!search.has_symmetric_kernels || !suits_type(call)) return std::nullopt;
  const bool can_multicast = search.nvls.paths > 0 && call.ranks > 2;
  std::optional<KernelLaunch> best;
  for (const SymmetricKernel& kernel : symmetric_kernels) {
    if (!has_kernel(kernel, call.collective) || (kernel.multicasts && !can_multicast)) continue;
    if (wanted != "auto" && wanted != kernel.name) continue;
    const KernelLaunch launch = launch_of(kernel, call, search.generation);
    if (!best || launch.cost() < best->cost()) best = launch;
  }
  return best;
}

std::optional<KernelLaunch> best_launch(const Problem& problem) {
  return best_launch(problem.settings.word("kernel"), problem.call, Search(problem));
}

void choose_kernel(Problem& problem) {
  problem.settings.insert({{"kernel", "auto"}, {"channels", 0}});
  const std::optional<KernelLaunch> launch = best_launch(problem);
  if (!launch) return;  // a condition says why
  problem.settings["kernel"] = launch->kernel->name;
  if (problem.settings.number("channels") == 0) problem.settings["channels"] = launch->blocks;
}

// A block shares its threads among all that it sends.
void build_symmetric(Builder& b, const Problem& problem) {
  const SymmetricKernel& kernel =
      *std::ranges::find(symmetric_kernels, problem.settings.word("kernel"), &SymmetricKernel::name);
  const int sharers = kernel.is_ll ? ll_work * b.size() : kernel.multicasts ? 1 : b.size() - 1;
  AllPairs{.transport = symmetric_transport,
           .channels = static_cast<int>(problem.settings.number("channels")),
           .threads = std::max(1, nccl_block_threads / std::max(1, sharers)),
           .wire_factor = kernel.is_ll ? 2 : 1,
           .by_switch = kernel.multicasts,
           .one_shot = kernel.is_ll && b.call().collective == Collective::allreduce}
      .build(b);
}

Algorithm symmetric_entry(Collective collective) {
  std::vector<std::string> kernels{"auto"};
  for (const SymmetricKernel& kernel : symmetric_kernels)
    if (has_kernel(kernel, collective)) kernels.emplace_back(kernel.name);
  return {.name = symmetric_name,
          .collective = collective,
          .libraries = {Library::nccl},
          .description = "GPUs load and store in each other's registered buffers",
          .parameters = {Parameter::one_of("kernel", kernels, "auto", "auto is NCCL's choice"),
                         Parameter::integer("channels", 0, most_blocks, 0, "thread blocks; 0 is NCCL's choice")},
          .conditions = {{"software.nccl.symmetric.enabled to be true",
                          [](const Problem& p) { return p.software->get<NcclSoftware>().setup.symmetric; }},
                         {"NCCL 2.27 or later, and NVLink between all its GPUs",
                          [](const Problem& p) { return Search(p).has_symmetric_kernels; }},
                         {"floats of at most 32 bits", [](const Problem& p) { return suits_type(p.call); }},
                         {"NVLS and more than 2 ranks for a kernel that multicasts",
                          [](const Problem& p) { return best_launch(p).has_value(); }}},
          .cost = {collective == Collective::allreduce ? "2 (alpha + (p-1)/p n beta), for load-store"
                                                       : "alpha + (p-1)/p n beta, for load-store"},
          .build = build_symmetric,
          .complete = choose_kernel};
}

}  // namespace

std::vector<Algorithm> symmetric_algorithms() {
  return {symmetric_entry(Collective::allreduce), symmetric_entry(Collective::allgather),
          symmetric_entry(Collective::reduce_scatter)};
}

// Whoever forces a protocol asks for the FIFOs.
std::optional<Choice> symmetric_choice(const Problem& problem, const Search& search) {
  if (!search.setup.symmetric || problem.settings.word("protocol") != "auto") return std::nullopt;
  const std::optional<KernelLaunch> launch = best_launch("auto", problem.call, search);
  if (!launch) return std::nullopt;
  return Choice{symmetric_name,
                {{"kernel", launch->kernel->name},
                 {"channels", std::min<int64_t>(most_blocks, problem.settings.number("channels"))}},
                fmt::format("the buffers are symmetric windows, and NCCL's cost model puts the kernel {} at {}",
                            launch->kernel->name, to_string(microseconds(launch->time)))};
}

}  // namespace collsim::nccl
