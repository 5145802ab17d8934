#include "core/range.hpp"

#include <numeric>

namespace collsim {

Blocks::Blocks(const std::vector<Count>& sizes) : starts_(sizes.size() + 1) {
  std::partial_sum(sizes.begin(), sizes.end(), starts_.begin() + 1);
}

double Blocks::imbalance() const {
  Count largest = 0;
  for (int block = 0; block < size(); ++block) largest = std::max(largest, (*this)[block].size());
  return largest == 0 ? 1 : static_cast<double>(largest) * size() / static_cast<double>(starts_.back());
}

Blocks split_evenly(Count count, int parts) {
  std::vector<Count> sizes(parts, count / parts);
  for (int block = 0; block < count % parts; ++block) ++sizes[block];
  return Blocks(sizes);
}

Blocks split_remainder_last(Count count, int parts) {
  std::vector<Count> sizes(parts, count / parts);
  sizes.back() += count % parts;
  return Blocks(sizes);
}

Blocks split_by_halving(Count count, int parts) {
  std::vector<Count> sizes(parts);
  sizes[0] = count;
  for (int half = parts / 2; half > 0; half /= 2)
    for (int lower = 0; lower < parts; lower += 2 * half) {
      sizes[lower + half] = sizes[lower] - sizes[lower] / 2;
      sizes[lower] /= 2;
    }
  return Blocks(sizes);
}

}  // namespace collsim
