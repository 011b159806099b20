// Reductions of an array that is spread over MPI ranks. Link sluice::mpi.
//
// A shard is no array. It joins the reductions through methods of its own, as any type can.
#pragma once

#include <cstring>
#include <sluice/mpi/exchange.hpp>
#include <sluice/sluice.hpp>

namespace sluice::mpi {

/// An array that outlives the shard, an expression, or a result that holds either or an error.
template <class X>
concept local_part =
    array_argument<X> && (viewable<X> || sluice::detail::lazy<sluice::detail::value_of<X>>);

namespace detail {

template <local_part X>
auto kept(X&& x) {
  using held = sluice::detail::value_of<X>;
  if constexpr (sluice::detail::lazy<held>) {
    return result<held>(std::forward<X>(x));
  } else {
    return sluice::view(x);
  }
}

template <class X>
using kept_t = typename decltype(detail::kept(std::declval<X>()))::value_type;

/// The merge of every rank's state, in the order of the ranks, and finished.
template <class Function, class T>
auto finish_all(std::string_view operation, const placement& where, index_span block,
                const result<partial_result<Function, T>>& own) {
  using state = partial_result<Function, T>;
  static_assert(sizeof(state) <= sizeof(state_bytes));
  const result<state_bytes> sent = own.map([](const state& held) {
    state_bytes bytes{};
    std::memcpy(bytes.data(), &held, sizeof held);
    return bytes;
  });
  return sluice::finish(
      exchange({operation, dtype_of<T>, where, block}, sent).and_then([](const auto& all) {
        result<state> merged;
        for (const state_bytes& bytes : all) {
          state next;
          std::memcpy(static_cast<void*>(&next), bytes.data(), sizeof next);
          merged = sluice::merge(merged, next);
        }
        return merged;
      }));
}

}  // namespace detail

/// One rank's block of a global array. A reduction of it is collective: every rank of the
/// communicator must make the same call, and gets the same bits or the same error.
template <array_like Local>
class shard {
 public:
  static constexpr std::size_t rank = rank_v<Local>;
  using position = sluice::detail::indices<rank>;

  /// `origin` is where the block's first element is in an array with `extents`. This never fails
  /// and never communicates: what is wrong is reported by the reductions, on every rank.
  template <local_part X>
  shard(MPI_Comm communicator, X&& local, const position& origin, const position& extents)
      : communicator_(communicator),
        local_(detail::kept(std::forward<X>(local))),
        origin_(origin.values),
        extents_(extents.values) {}

  [[nodiscard]] MPI_Comm communicator() const noexcept { return communicator_; }
  [[nodiscard]] const result<Local>& local() const noexcept { return local_; }
  [[nodiscard]] const std::array<index, rank>& origin() const noexcept { return origin_; }
  [[nodiscard]] const std::array<index, rank>& extents() const noexcept { return extents_; }

  /// The shard in the same place that has another local part, such as `a.local() - b.local()`.
  template <local_part X>
  [[nodiscard]] shard<detail::kept_t<X>> with(X&& local) const {
    return {communicator_, std::forward<X>(local), origin_, extents_};
  }

  [[nodiscard]] shard with_error(const error& failure) const {
    shard failed = *this;
    if (local_) failed.local_ = tl::unexpected<error>(failure);
    return failed;
  }

  static constexpr auto methods_for(norm_fn /*function*/) {
    return method_table(method<shard, is::real, is::any>(
        "mpi.norm", [](const auto& x, double p, const auto& options) {
          return x.reduce("norm", sluice::partial(norm, x.local_, p, options));
        }));
  }

  static constexpr auto methods_for(dot_fn /*function*/) {
    return method_table(method<shard, is::any, is::any>(
        "mpi.dot", [](const auto& x, const auto& y, const auto& options) {
          const auto own = x.placement().check_same("dot", y.placement()).and_then([&] {
            return sluice::partial(dot, x.local_, y.local(), options);
          });
          return x.reduce("dot", own);
        }));
  }

  template <generic_function Function>
    requires requires(const Local& local) { sluice::partial(Function{}, local); }
  static constexpr auto methods_for(Function /*function*/) {
    return method_table(
        method<shard, is::any>("mpi.reduce", [](const auto& x, const auto& options) {
          return x.reduce(Function::name, sluice::partial(Function{}, x.local_, options));
        }));
  }

 private:
  template <array_like Other>
  friend class shard;

  [[nodiscard]] detail::placement placement() const noexcept {
    return {communicator_, origin_, extents_};
  }

  template <class Partial>
  [[nodiscard]] auto reduce(std::string_view operation, const result<Partial>& own) const {
    const detail::placement where = placement();
    std::array<index, rank> block{};
    if (own) block = array_traits<Local>::extents(*local_);
    const auto place = [&](index i) { return where.global_index(block, i); };
    const auto placed = own.and_then([&](const Partial& state) {
      return where.check_block(operation, block).map([&] {
        if constexpr (requires { state.placed(place); }) return state.placed(place);
        return state;
      });
    });
    return detail::finish_all(operation, where, block, placed);
  }

  MPI_Comm communicator_;
  result<Local> local_;
  std::array<index, rank> origin_;
  std::array<index, rank> extents_;
};

template <local_part X>
shard(MPI_Comm, X&&, const sluice::detail::given_indices<rank_v<X>>&,
      const sluice::detail::given_indices<rank_v<X>>&) -> shard<detail::kept_t<X>>;

}  // namespace sluice::mpi
