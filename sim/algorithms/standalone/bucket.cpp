// The bucket algorithm of Jain and Sabharwal: rings along each axis of a torus in turn, in 2 D colours at once.
#include <utility>

#include "algorithms/plan.hpp"
#include "algorithms/standalone/colours.hpp"
#include "algorithms/standalone/standalone.hpp"
#include "algorithms/standalone/torus.hpp"

namespace collsim::standalone {
namespace {

// On each axis, a rank cuts the blocks that it still owns into a part for each coordinate, and ends with its own part.
Colour bucket_colour(const Torus& torus, Torus::Course course) {
  // The ranks of a point sum first, and the pods last, when the least is left to send.
  course.axes.insert(course.axes.begin(), torus.within_point());
  course.axes.push_back(torus.across_pods());
  std::erase_if(course.axes, [](Torus::Axis axis) { return axis.length == 1; });

  struct RingStep {
    Torus::Axis axis;
    int number = 0;
    int width = 0;  ///< of a part, in blocks
  };
  std::vector<RingStep> steps;
  std::vector<int> position(torus.ranks());
  int width = torus.ranks();
  for (const Torus::Axis axis : course.axes) {
    width /= axis.length;
    for (int number = 0; number < axis.length - 1; ++number) steps.push_back({axis, number, width});
    for (Rank r = 0; r < torus.ranks(); ++r) position[r] += torus.coordinate(r, axis) * width;
  }

  const auto message = [&torus, steps, position, direction = course.direction](int step, Rank r) {
    const auto [axis, number, part_width] = steps[step];
    const int owned = position[r] - position[r] % (part_width * axis.length);
    const int first = owned + wrap(torus.coordinate(r, axis) - direction * (number + 1), axis.length) * part_width;
    return Colour::Message{torus.moved(r, axis, direction), first, first + part_width};
  };
  return {position, static_cast<int>(steps.size()), steps.empty() ? 0 : course.axes[0].length - 1, message};
}

void bucket(Builder& b, const Problem& problem) {
  const Torus torus = *Torus::of(problem.machine);
  std::vector<Colour> colours;
  for (Torus::Course& course : torus.courses()) colours.push_back(bucket_colour(torus, std::move(course)));
  run_colours(b, problem, colours, Rounds::own);
}

double bucket_operations(const Plan& plan) {
  const Torus torus = *Torus::of(plan.problem.machine);
  double steps = torus.within_point().length + torus.across_pods().length - 2;
  for (const Torus::Axis axis : torus.axes()) steps += axis.length - 1;
  const double halves = plan.problem.call.collective == Collective::allreduce ? 2 : 1;
  return halves * steps * static_cast<double>(torus.courses().size()) * torus.ranks();
}

}  // namespace

std::vector<Algorithm> bucket_algorithms() {
  std::vector<Algorithm> all =
      in_three_forms({.name = "bucket",
                      .description = "Rings along each axis of a torus in turn, on all axes and both ways at once",
                      .conditions = {{"a mesh or a torus, and ranks that fill a box of it",
                                      [](const Problem& problem) { return Torus::of(problem.machine).has_value(); }}},
                      .build = bucket,
                      .expected_operations = bucket_operations});
  all[0].cost = {"D (L-1) alpha + (p-1)/p n (beta/(2 D) + gamma), on D axes of length L"};
  all[1].cost = {"D (L-1) alpha + (p-1)/p n beta/(2 D), on D axes of length L"};
  all[2].cost = {"2 D (L-1) alpha + (p-1)/p n (beta/D + gamma), on D axes of length L"};
  return all;
}

}  // namespace collsim::standalone
