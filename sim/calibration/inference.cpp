#include "calibration/inference.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unsupported/Eigen/NonLinearOptimization>

namespace collsim {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Before any row is seen, the model's error is taken as this, with the weight of so many rows.
constexpr double usual_error = 0.15;
constexpr double usual_error_rows = 6;
// Where only bandwidth matters, it is this share of that.
constexpr double error_at_large_sizes = 0.4;
// The share of its variance by which repeated runs differ.
constexpr double repeat_noise = 0.05;
// Beyond this, a whitened error counts only by its logarithm, so that a spike sways the fit little.
constexpr double outlier_scale = 0.2;
// In the fit a correlation counts to this power; more of it lets the model's error explain what a parameter should.
constexpr double correlation_power = 4;
// Keeps the logarithm finite where a straight line overshoots.
constexpr double least_share = 0.02;
// Rows are taken as independent of those in other blocks, which bounds the cost of the algebra.
constexpr size_t most_rows_in_block = 256;
// A variable with less than this share of every row lies on a plateau.
constexpr double minor_share = 0.2;

double relative_error(const CallKind& kind) { return std::lerp(1, error_at_large_sizes, kind.largeness()); }

// The most of any row's time that the variable accounts for.
double largest_share(const Linearisation& model, size_t variable) {
  double share = 0;
  for (size_t row = 0; row < model.from.ratios.size(); ++row)
    share = std::max(share, std::abs(model.slopes[variable][row]) / model.from.ratios[row]);
  return share * std::exp(model.from.positions[variable]);
}

}  // namespace

// Turns the rows' correlated errors into independent ones.
struct Inference::Whitening {
  std::vector<size_t> rows;  // block after block
  std::vector<Eigen::LLT<MatrixXd>> blocks;

  void apply(Eigen::Ref<MatrixXd> errors) const {
    Index first = 0;
    for (const Eigen::LLT<MatrixXd>& block : blocks) {
      block.matrixL().solveInPlace(errors.middleRows(first, block.rows()));
      first += block.rows();
    }
  }

  VectorXd errors_of(const FitState& state) const {
    MatrixXd errors(rows.size(), 1);
    for (Index i = 0; i < errors.rows(); ++i) errors(i) = std::log(state.ratios[rows[i]]);
    apply(errors);
    return errors;
  }

  VectorXd robust_errors_of(const FitState& state) const {
    return errors_of(state).unaryExpr([](double error) { return outlier_scale * std::asinh(error / outlier_scale); });
  }
};

// The cost as a sum of squares of the free variables, in the form that Eigen's solver takes: a term for each row, and
// then one for each variable's prior.
class Inference::Objective {
 public:
  Objective(const Inference& inference, const Linearisation& model, std::vector<double> positions,
            std::vector<size_t> free)
      : inference_(inference), model_(model), positions_(std::move(positions)), free_(std::move(free)) {}

  Index rows() const { return std::ssize(inference_.whitening_->rows); }
  Index values() const { return rows() + std::ssize(free_); }

  VectorXd start() const {
    VectorXd x(free_.size());
    for (Index i = 0; i < x.size(); ++i) x[i] = positions_[free_[i]];
    return x;
  }

  std::vector<double> positions_at(const VectorXd& x) const {
    std::vector<double> positions = positions_;
    for (Index i = 0; i < x.size(); ++i) positions[free_[i]] = x[i];
    return positions;
  }

  int operator()(const VectorXd& x, VectorXd& terms) const {
    terms.head(rows()) = inference_.whitening_->robust_errors_of(model_.at(positions_at(x))) / inference_.error_;
    for (Index i = 0; i < x.size(); ++i) terms[rows() + i] = model_.variables[free_[i]].deviation(x[i]);
    return 0;
  }

  int df(const VectorXd& x, MatrixXd& jacobian) const {
    const FitState state = model_.at(positions_at(x));
    jacobian.setZero(values(), x.size());
    for (Index i = 0; i < x.size(); ++i) {
      const double slowness = std::exp(x[i]);
      for (Index at = 0; at < rows(); ++at) {
        const size_t row = inference_.whitening_->rows[at];
        jacobian(at, i) = model_.slopes[free_[i]][row] * slowness / state.ratios[row] / inference_.error_;
      }
      jacobian(rows() + i, i) = model_.variables[free_[i]].deviation_slope(x[i]);
    }
    inference_.whitening_->apply(jacobian.topRows(rows()));
    const VectorXd errors = inference_.whitening_->errors_of(state);
    for (Index at = 0; at < rows(); ++at) jacobian.row(at) /= std::hypot(1, errors[at] / outlier_scale);
    return 0;
  }

  // The solver knows no bounds, so a variable that passes one is fixed there, and the others are solved again.
  std::vector<double> minimum() {
    while (!free_.empty()) {
      VectorXd x = start();
      Eigen::LevenbergMarquardt<Objective> solver(*this);
      solver.parameters.ftol = 1e-6;
      solver.parameters.maxfev = 60;
      solver.parameters.factor = 0.05;
      solver.minimize(x);
      positions_ = positions_at(x);
      const auto is_clamped = [&](size_t variable) {
        const double wanted = positions_[variable];
        positions_[variable] =
            std::clamp(wanted, model_.variables[variable].fastest, model_.variables[variable].slowest);
        return positions_[variable] != wanted;
      };
      if (std::erase_if(free_, is_clamped) == 0) break;
    }
    return positions_;
  }

 private:
  const Inference& inference_;
  const Linearisation& model_;
  std::vector<double> positions_;
  std::vector<size_t> free_;
};

FitState Linearisation::at(const std::vector<double>& positions) const {
  FitState state{positions, from.ratios};
  for (size_t variable = 0; variable < variables.size(); ++variable)
    if (const double change = std::exp(positions[variable]) - std::exp(from.positions[variable]); change != 0)
      for (size_t row = 0; row < state.ratios.size(); ++row) state.ratios[row] += slopes[variable][row] * change;
  for (size_t row = 0; row < state.ratios.size(); ++row)
    state.ratios[row] = std::max(state.ratios[row], least_share * from.ratios[row]);
  return state;
}

Inference::Inference(const std::vector<CallKind>& kinds, const std::vector<size_t>& rows) : error_(usual_error) {
  std::map<std::pair<Library, std::optional<Collective>>, std::vector<size_t>> alike;
  for (const size_t row : rows) alike[{kinds[row].library, kinds[row].collective}].push_back(row);
  const auto whitening = std::make_shared<Whitening>();
  for (auto& entry : alike) {
    std::vector<size_t>& members = entry.second;
    std::ranges::stable_sort(members, {}, [&](size_t row) { return kinds[row].block(); });
    for (size_t first = 0; first < members.size(); first += most_rows_in_block) {
      const auto count = static_cast<Index>(std::min(most_rows_in_block, members.size() - first));
      const auto between = [&](Index i, Index j) {
        const CallKind& one = kinds[members[first + i]];
        const CallKind& other = kinds[members[first + j]];
        return relative_error(one) * relative_error(other) *
               (i == j ? 1 : (1 - repeat_noise) * std::pow(correlation(one, other), correlation_power));
      };
      whitening->blocks.emplace_back(MatrixXd::NullaryExpr(count, count, between));
    }
    whitening->rows.insert(whitening->rows.end(), members.begin(), members.end());
  }
  whitening_ = whitening;
}

double Inference::cost(const std::vector<FreeParameter>& variables, const FitState& state) const {
  double squares = (whitening_->robust_errors_of(state) / error_).squaredNorm();
  for (size_t variable = 0; variable < variables.size(); ++variable)
    squares += std::pow(variables[variable].deviation(state.positions[variable]), 2);
  return squares / 2;
}

FitState Inference::mode(const Linearisation& model) const {
  // A variable that no row depends on may be just clear of a limit that would bind, so its prior must not draw it back.
  std::vector<size_t> free;
  for (size_t variable = 0; variable < model.variables.size(); ++variable)
    if (largest_share(model, variable) > 0) free.push_back(variable);
  const auto minimum_near = [&](std::vector<double> positions) {
    return model.at(Objective(*this, model, std::move(positions), free).minimum());
  };
  FitState best = minimum_near(model.from.positions);
  // A cost that starts far too small is held on its plateau by its prior. So each is also tried from above.
  for (const size_t variable : free) {
    const double share = largest_share(model, variable);
    if (share > minor_share) continue;
    std::vector<double> positions = best.positions;
    positions[variable] = std::min(model.variables[variable].slowest, model.from.positions[variable] - std::log(share));
    if (FitState other = minimum_near(positions); cost(model.variables, other) < cost(model.variables, best) - 0.5)
      best = std::move(other);
  }
  return best;
}

Matrix Inference::covariance(const Linearisation& model) const {
  std::vector<size_t> all(model.variables.size());
  std::iota(all.begin(), all.end(), 0);
  const Objective objective(*this, model, model.from.positions, all);
  MatrixXd jacobian;
  objective.df(objective.start(), jacobian);
  const MatrixXd inverse =
      (jacobian.transpose() * jacobian).llt().solve(MatrixXd::Identity(jacobian.cols(), jacobian.cols()));
  Matrix covariance;
  for (const auto& row : inverse.rowwise()) covariance.emplace_back(row.begin(), row.end());
  return covariance;
}

// MacKay's estimate: each variable that the rows determine has used up one of them.
void Inference::estimate_error(const Linearisation& model) {
  const Matrix posterior = covariance(model);
  auto rows = static_cast<double>(whitening_->rows.size());
  for (size_t i = 0; i < posterior.size(); ++i)
    rows -= 1 - posterior[i][i] * std::pow(model.variables[i].deviation_slope(model.from.positions[i]), 2);
  error_ = std::sqrt(
      (whitening_->robust_errors_of(model.from).squaredNorm() + usual_error_rows * usual_error * usual_error) /
      (rows + usual_error_rows));
}

double Inference::model_error(const CallKind& kind) const { return error_ * relative_error(kind); }

}  // namespace collsim
