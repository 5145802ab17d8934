#include "libraries/nccl/aws_tuner.hpp"

#include <cmath>

namespace collsim::nccl {
namespace {

// For an allreduce of that many ranks, the sizes in MiB at which its regions end or begin.
struct TunerRegions {
  int ranks;
  double tree_to, ring128_from, ring128_to, nvls_tree_to, simple_from;
};

constexpr double any_size = 1e9;
constexpr double simple_from_per_rank = 48;
constexpr std::array<TunerRegions, 8> tuner_regions{{{16, 30, 30, 30, any_size, any_size},
                                                     {32, 36, 36, 1331, 0, 1536},
                                                     {64, 112, 112, 2048, 0, 2560},
                                                     {128, 288, 288, 2048, 6144, 6144},
                                                     {256, 288, 1024, 2048, 12288, 12288},
                                                     {512, 320, 320, 320, 24576, 24576},
                                                     {1024, 512, 512, 512, 49152, 49152},
                                                     {2048, 384, 384, 384, 98304, 98304}}};

// Between two rows, the borders are straight lines.
TunerRegions regions_for(int ranks) {
  const auto above = std::ranges::upper_bound(tuner_regions, ranks, {}, &TunerRegions::ranks);
  TunerRegions regions = *(above - 1);
  if (above == tuner_regions.end()) {
    regions.nvls_tree_to = regions.simple_from = simple_from_per_rank * ranks;
    return regions;
  }
  const double share = 1.0 * (ranks - regions.ranks) / (above->ranks - regions.ranks);
  for (double TunerRegions::*border : {&TunerRegions::tree_to, &TunerRegions::ring128_from, &TunerRegions::ring128_to,
                                       &TunerRegions::nvls_tree_to, &TunerRegions::simple_from})
    regions.*border = std::lerp(regions.*border, (*above).*border, share);
  return regions;
}

}  // namespace

std::optional<Method> aws_tuner_choice(const Call& call, const Search& search) {
  if (call.collective != Collective::allreduce || search.node_count() < 2 || call.ranks != 8 * search.node_count())
    return std::nullopt;
  const TunerRegions regions = regions_for(call.ranks);
  const double size = static_cast<double>(call.size().value()) / static_cast<double>((1_MiB).value());
  if (size <= regions.tree_to) return Method{Pattern::tree, Protocol::ll128};
  if (size >= regions.ring128_from && size <= regions.ring128_to) return Method{Pattern::ring, Protocol::ll128};
  if (size <= regions.nvls_tree_to) return Method{Pattern::nvls_tree, Protocol::simple};
  if (size >= regions.simple_from) return Method{Pattern::ring, Protocol::simple};
  return std::nullopt;
}

}  // namespace collsim::nccl
