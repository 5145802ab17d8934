#include "check/check.hpp"

#include "check/barrier.hpp"
#include "check/data_flow.hpp"
#include "check/layout.hpp"
#include "check/order.hpp"
#include "check/products.hpp"

namespace collsim {

void check(const Schedule& schedule) {
  if (schedule.proof) return check(schedule.proof());
  const std::optional<std::string> bad_layout = layout_fault(schedule.call);
  try {
    const Order order(schedule);
    if (schedule.call.collective == Collective::summa)
      check_products(schedule, order);
    else if (schedule.call.collective != Collective::custom)
      check_data_flow(schedule, order);
    if (schedule.call.collective == Collective::barrier) check_barrier(schedule, order);
  } catch (const CheckError& error) {
    if (bad_layout) throw CheckError(*bad_layout + "\nwith this algorithm: " + error.what());
    throw;
  }
  if (bad_layout) throw CheckError(*bad_layout);
}

}  // namespace collsim
