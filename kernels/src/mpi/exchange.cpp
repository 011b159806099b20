// The collective is an all-gather, after which each rank merges the same states in the same order.
// MPI does not promise that an all-reduce gives every rank the same bits.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <sluice/mpi/exchange.hpp>

namespace sluice::mpi::detail {
namespace {

using sluice::detail::concat;
using sluice::detail::fail;

template <std::size_t Size>
struct short_text {
  std::array<char, Size> letters{};

  void append(std::string_view text) {
    const std::size_t used = view().size();
    text.copy(letters.data() + used, Size - 1 - used);
  }
  [[nodiscard]] std::string_view view() const { return letters.data(); }
};

/// Every call sends one of these, so that ranks which disagree on the call still meet.
struct record {
  state_bytes state{};
  std::array<index, max_rank> extents{};
  std::size_t rank = 0;
  index count = 0;
  std::uint64_t fingerprint = 0;
  short_text<24> call;
  errc failure{};  ///< 0 for none
  short_text<255> message;

  [[nodiscard]] index_span global() const { return {extents.data(), rank}; }
};

static_assert(sizeof(record) == 512);

constexpr std::uint64_t prime = (std::uint64_t{1} << 61U) - 1;

/// A number below the prime that is as good as random for each boundary along each axis.
std::uint64_t weight_of(std::size_t axis, index boundary) {
  std::uint64_t bits = 0;
  for (const auto word : {std::uint64_t{axis} + 1, static_cast<std::uint64_t>(boundary)}) {
    bits = (bits + word) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
    bits ^= bits >> 31U;
  }
  return bits % prime;
}

/// A block's volume, if its boundaries stood at their weights. Those of blocks that cover an array
/// once add up to the array's. Those of any others do so about once in 2^58 times.
std::uint64_t fingerprint_of(index_span origin, index_span extents) {
  __uint128_t volume = 1;
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    volume *= prime + weight_of(axis, origin[axis] + extents[axis]) - weight_of(axis, origin[axis]);
    volume %= prime;
  }
  return static_cast<std::uint64_t>(volume);
}

/// Without a usable communicator there is nobody to tell.
result<int> size_of_world(std::string_view operation, MPI_Comm communicator) {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  if (has_begun == 0 || has_ended != 0) {
    return fail(errc::unavailable, operation,
                {"MPI is not running; reduce a shard between MPI_Init and MPI_Finalize"});
  }
  int is_inter = 0;
  int size = 0;
  if (communicator == MPI_COMM_NULL ||
      MPI_Comm_test_inter(communicator, &is_inter) != MPI_SUCCESS || is_inter != 0 ||
      MPI_Comm_size(communicator, &size) != MPI_SUCCESS) {
    return fail(errc::invalid_argument, operation,
                {"the shard's communicator is null, invalid or an intercommunicator; pass an "
                 "intracommunicator, such as MPI_COMM_WORLD"});
  }
  return size;
}

/// It reads only what every rank has received, so they all decide alike.
result<void> check_records(std::span<const record> all) {
  const auto failed =
      std::ranges::find_if(all, [](const record& r) { return r.failure != errc{}; });
  if (failed != all.end()) {
    return tl::unexpected<error>({failed->failure, concat({failed->message.view(), " (on rank ",
                                                           failed - all.begin(), ")"})});
  }
  const record& first = all.front();
  const std::string_view operation = first.call.view().substr(0, first.call.view().find(' '));
  __int128_t held = 0;
  std::uint64_t covered = 0;
  for (const record& each : all) {
    const auto number = &each - all.data();
    if (each.call.view() != first.call.view()) {
      return fail(errc::invalid_argument, operation,
                  {"rank 0 asks for ", first.call.view(), " and rank ", number, " for ",
                   each.call.view(), "; make the same call on every rank"});
    }
    if (!std::ranges::equal(each.global(), first.global())) {
      return fail(errc::shape_mismatch, operation,
                  {"the global extents are ", first.global(), " on rank 0 and ", each.global(),
                   " on rank ", number, "; pass the same on every rank"});
    }
    held += each.count;
    covered = (covered + each.fingerprint) % prime;
  }
  const index size = sluice::detail::layout::dense(first.global()).size();
  if (held == size) {
    if (covered == fingerprint_of(std::array<index, max_rank>{}, first.global())) return {};
    return fail(errc::overlap, operation,
                {"the shards overlap, and leave part of extents ", first.global(),
                 " uncovered; give each the global position of its first element"});
  }
  return fail(
      errc::shape_mismatch, operation,
      {"the shards hold ", held < size ? "fewer" : "more", " than the ", size,
       " elements of extents ", first.global(), "; slice off any halo, and cover the array once"});
}

}  // namespace

result<void> placement::check_block(std::string_view operation, index_span block) const {
  if (auto valid = sluice::detail::check_extents(operation, extents, 1); !valid) return valid;
  if (std::ranges::find(block, 0) != block.end()) return {};  // an empty block can be anywhere
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (origin[axis] >= 0 && origin[axis] <= extents[axis] - block[axis]) continue;
    return fail(errc::out_of_bounds, operation,
                {"a shard with extents ", block, " at ", origin, " leaves the global extents ",
                 extents, "; its origin is the global position of its first element"});
  }
  return {};
}

result<void> placement::check_same(std::string_view operation, const placement& other) const {
  if (communicator != other.communicator) {
    return fail(errc::invalid_argument, operation,
                {"the shards have different communicators; make both with one"});
  }
  if (std::ranges::equal(origin, other.origin) && std::ranges::equal(extents, other.extents))
    return {};
  return fail(errc::shape_mismatch, operation,
              {"one shard is at ", origin, " of ", extents, " and the other at ", other.origin,
               " of ", other.extents, "; split both arrays alike"});
}

index placement::global_index(index_span block, index local) const noexcept {
  index global = 0;
  index weight = 1;
  for (std::size_t axis = extents.size(); axis-- != 0; weight *= extents[axis]) {
    global += (origin[axis] + local % block[axis]) * weight;
    local /= block[axis];
  }
  return global;
}

result<std::vector<state_bytes>> exchange(const contribution& own,
                                          const result<state_bytes>& state) {
  return sluice::detail::unless_out_of_memory(
      own.operation, [&]() -> result<std::vector<state_bytes>> {
        const auto size = size_of_world(own.operation, own.where.communicator);
        if (!size) return sluice::detail::pass_on(size);
        record sent;
        for (const std::string_view part : {own.operation, {" as "}, to_string(own.type)})
          sent.call.append(part);
        std::ranges::copy(own.where.extents, sent.extents.begin());
        sent.rank = own.where.extents.size();
        if (state) {
          sent.count = sluice::detail::layout::dense(own.block).size();
          if (sent.count != 0) sent.fingerprint = fingerprint_of(own.where.origin, own.block);
          sent.state = *state;
        } else {
          sent.failure = state.error().code();
          sent.message.append(state.error().message());
        }

        // A rank that could not allocate this would leave the others waiting.
        boost::container::small_vector<record, 32> all(static_cast<std::size_t>(*size));
        const int status = MPI_Allgather(&sent, sizeof sent, MPI_BYTE, all.data(), sizeof sent,
                                         MPI_BYTE, own.where.communicator);
        if (status != MPI_SUCCESS) {
          std::array<char, MPI_MAX_ERROR_STRING> text{};
          int length = 0;
          MPI_Error_string(status, text.data(), &length);
          return fail(
              errc::device, own.operation,
              {"MPI_Allgather failed (", text.data(), "); check the communicator and its ranks"});
        }
        return check_records({all.data(), all.size()}).map([&] {
          std::vector<state_bytes> states(all.size());
          std::ranges::transform(all, states.begin(), &record::state);
          return states;
        });
      });
}

}  // namespace sluice::mpi::detail
