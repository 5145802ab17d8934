#include "algorithms/summa/window.hpp"

#include <utility>

namespace collsim::summa {

void Window::end_step() {
  if (!current_.empty()) products_.push_back(std::exchange(current_, {}));
}

void Window::hold(Schedule& schedule, OpId op, int64_t step) {
  if (step < depth_) return;
  while (std::ssize(starts_) <= step - depth_) {
    const std::vector<OpId>& products = products_[starts_.size()];
    Operation join = Operation::on(rank_, Action::wait);
    join.traits = schedule.operations[products.back()].traits;
    const Gate start(schedule.add(join), Step::send);
    if (!starts_.empty()) schedule.require(delivered(starts_.back()), start);
    for (const OpId product : products) schedule.require(delivered(product), start);
    starts_.push_back(start.op());
  }
  schedule.require(delivered(starts_[step - depth_]), {op, Step::send});
}

}  // namespace collsim::summa
