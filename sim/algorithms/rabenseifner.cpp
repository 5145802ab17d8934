#include "algorithms/fold.hpp"
#include "algorithms/textbook.hpp"

namespace collsim::textbook {
namespace {

Windows windows_of(const Builder& b, const Fold& fold, const Settings& settings) {
  const std::string& split = settings.word("split");
  const auto cut = split == "last" ? split_remainder_last : split == "halving" ? split_by_halving : split_evenly;
  return Windows(cut(b.count(), fold.survivors()));
}

void fold_and_scatter(Builder& b, const Fold& fold, const Windows& windows, const Settings& settings) {
  b.work_on_copy_of_input();
  if (settings.word("fold") == "half")
    fold.fold_by_halves(b);
  else
    fold.fold_whole(b);
  windows.reduce_scatter(b, fold);
}

void rabenseifner_reduce(Builder& b, const Problem& problem) {
  const Fold fold(b.size(), Fold::Survivor::even);
  const Windows windows = windows_of(b, fold, problem.settings);
  fold_and_scatter(b, fold, windows, problem.settings);

  // A root that sat out takes the place of survivor 0.
  const int root = fold.sits_out(b.root()) ? 0 : fold.number_of(b.root());
  const auto rank_of = [&](int v) { return v == root ? b.root() : fold.rank_of(v); };
  if (fold.sits_out(b.root())) {
    b.round("gather");
    b.copy(0, b.root(), windows.blocks()[0]);
  }
  for (int distance = fold.survivors() / 2; distance > 0; distance /= 2) {
    b.round("gather");
    if (distance == 1) b.cut_into(windows.blocks());
    for (int low = 0; low < distance; ++low) {
      const int v = root ^ distance ^ low;
      b.copy(rank_of(v), rank_of(v ^ distance), windows.kept(v, distance));
    }
  }
}

void rabenseifner_allreduce(Builder& b, const Problem& problem) {
  const Fold fold(b.size(), problem.settings.word("fold") == "half" ? Fold::Survivor::even : Fold::Survivor::odd);
  const Windows windows = windows_of(b, fold, problem.settings);
  fold_and_scatter(b, fold, windows, problem.settings);
  for (int distance = fold.survivors() / 2; distance > 0; distance /= 2) {
    b.round("allgather");
    if (distance == 1) b.cut_into(windows.blocks());
    for (int v = 0; v < fold.survivors(); ++v)
      b.copy(fold.rank_of(v), fold.rank_of(v ^ distance), windows.kept(v, distance));
  }
  fold.unfold(b);
}

Algorithm rabenseifner(Collective collective, const std::string& description, void (*build)(Builder&, const Problem&)) {
  return {
      .name = "rabenseifner",
      .collective = collective,
      .description = description,
      .parameters = {Parameter::one_of("split", {"last", "spread", "halving"}, "spread",
                                       "which blocks take the remainder"),
                     Parameter::one_of("fold", {"whole", "half"}, "whole",
                                       "how ranks beyond a power of two hand in their data")},
      .conditions = {{"at least as many elements as the largest power of two within the rank count",
                      [](const Problem& problem) {
                        return problem.call.count >= Fold(problem.call.ranks, Fold::Survivor::even).survivors();
                      }}},
      .cost = {"2 log2(p) alpha + (p-1)/p n (2 beta + gamma)",
               [](const CostTerms& t) { return 2 * log_p(t) * t.alpha + others(t) * (2 * t.beta + t.gamma); }},
      .build = build,
  };
}

}  // namespace

std::vector<Algorithm> rabenseifner_algorithms() {
  return {rabenseifner(Collective::reduce, "Reduce-scatter by halving, then a binomial gather", rabenseifner_reduce),
          rabenseifner(Collective::allreduce, "Reduce-scatter by halving, then allgather by doubling",
                       rabenseifner_allreduce)};
}

}  // namespace collsim::textbook
