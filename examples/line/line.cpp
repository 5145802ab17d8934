#include <collsim.hpp>
#include <iostream>

// The root's data travels down the line of ranks.
void line(collsim::Builder& b) {
  b.copy(b.input(b.root()), b.output(b.root()));
  for (int position = 1; position < b.size(); ++position) {
    b.round("pass on");
    b.copy(b.from_root(position - 1), b.from_root(position), {0, b.count()});
  }
}

int main() try {
  collsim::add_algorithm({.name = "line", .collective = collsim::Collective::broadcast, .build = collsim::plain(line)});
  for (const auto& result :
       collsim::simulate({"collective=broadcast", "algorithm=[line, binomial]", "ranks=8", "size=25kB"}))
    std::cout << result["algorithm"] << ": verified " << result["verified"] << ", " << result.value("time_s", 0.0) * 1e6
              << " us\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
