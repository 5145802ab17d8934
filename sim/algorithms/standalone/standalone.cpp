#include "algorithms/standalone/standalone.hpp"

#include "algorithms/textbook.hpp"

namespace collsim::standalone {

std::vector<Algorithm> algorithms() {
  std::vector<Algorithm> all;
  for (const auto family : {circulant_algorithms, swing_algorithms, bine_algorithms, bucket_algorithms})
    for (const Algorithm& algorithm : family()) all.emplace_back(algorithm).is_listed_alone = true;
  return all;
}

std::vector<Algorithm> in_three_forms(const Algorithm& algorithm) {
  using textbook::log_p;
  using textbook::others;
  std::vector<Algorithm> forms(3, algorithm);
  forms[0].collective = Collective::reduce_scatter;
  forms[0].cost = {"log2(p) alpha + (p-1)/p n (beta + gamma)",
                   [](const CostTerms& t) { return log_p(t) * t.alpha + others(t) * (t.beta + t.gamma); }};
  forms[1].collective = Collective::allgather;
  forms[1].cost = textbook::blocks_by_doubling();
  forms[2].collective = Collective::allreduce;
  forms[2].cost = {"2 log2(p) alpha + (p-1)/p n (2 beta + gamma)",
                   [](const CostTerms& t) { return 2 * log_p(t) * t.alpha + others(t) * (2 * t.beta + t.gamma); }};
  return forms;
}

Parameter vector_parameter() {
  return Parameter::one_of("vector", {"large", "small"}, "large",
                           "small sends the whole vector in each step, and so needs half as many steps");
}

bool is_small_vector(const Problem& problem) {
  return problem.settings.contains("vector") && problem.settings.word("vector") == "small";
}

}  // namespace collsim::standalone
