// Dispatch on types that are known only at run time: a constant table of function pointers, with
// one cell for each combination of alternatives, filled in by the ordinary resolution.
#pragma once

#include <array>
#include <sluice/dispatch/method_info.hpp>
#include <sluice/dispatch/resolve.hpp>
#include <sluice/result.hpp>
#include <span>
#include <utility>

namespace sluice::detail {

/// How a table sees an argument. By default it has one alternative: itself.
template <class T>
struct erasure {
  using alternatives = mp::mp_list<T>;
  static constexpr std::size_t position(const T& /*argument*/) noexcept { return 0; }
  template <std::size_t Position, class Argument>
  static constexpr Argument& open(Argument& argument) noexcept {
    return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): it is always an lvalue
  }
};

template <class Argument>
using erasure_of = erasure<std::remove_const_t<Argument>>;

template <class Argument>
inline constexpr std::size_t alternative_count =
    mp::mp_size<typename erasure_of<Argument>::alternatives>::value;

/// Asking the variant, rather than testing its index, costs nothing where it can never be so.
template <class Argument>
constexpr bool is_valueless(const Argument& argument) noexcept {
  if constexpr (requires { erasure<Argument>::is_valueless(argument); }) {
    return erasure<Argument>::is_valueless(argument);
  }
  return false;
}

/// Why a cell is empty.
struct miss {
  bool ambiguous;
  std::string_view function;
  std::span<const std::string_view> types;
  std::span<const method_info> candidates;
  std::span<const std::size_t> matching_arguments;  ///< for each candidate
};

[[nodiscard, gnu::cold]] tl::unexpected<error> report(const miss& reason);
[[nodiscard, gnu::cold]] tl::unexpected<error> report_valueless(std::string_view function);

template <class Pattern, class T>
using accepts_one = accepts<signature<Pattern>, mp::mp_list<T>>;

template <class Entry, class... Types>
constexpr std::size_t matching_arguments() noexcept {
  using patterns = spread<signature_of<Entry>, sizeof...(Types)>;
  if constexpr (mp::mp_size<patterns>::value == sizeof...(Types)) {
    return mp::mp_count<mp::mp_transform<accepts_one, patterns, mp::mp_list<Types...>>,
                        mp::mp_true>::value;
  }
  return 0;
}

template <class Function, bool Ambiguous, class Types, class Entries>
struct miss_of;
template <class Function, bool Ambiguous, class... Types, class... Entries>
struct miss_of<Function, Ambiguous, mp::mp_list<Types...>, mp::mp_list<Entries...>> {
  static constexpr std::array<std::string_view, sizeof...(Types)> types{name_of<Types>...};
  static constexpr std::array<std::size_t, sizeof...(Entries)> matching{
      matching_arguments<Entries, Types...>()...};
  static constexpr miss value{Ambiguous, name_of<Function>, types, infos_of<Entries...>, matching};
};

/// One combination of alternatives. Dispatch makes the call once they are opened.
template <class Function, class Dispatch, class Positions, class... Args>
struct cell;
template <class Function, class Dispatch, class... Positions, class... Args>
struct cell<Function, Dispatch, mp::mp_list<Positions...>, Args...> {
  using found = resolution<Function, every_method,
                           mp::mp_at<typename erasure_of<Args>::alternatives, Positions>...>;
  static constexpr bool filled = found::count == 1;

  static auto call(Args&... args) {
    const auto with_lvalues = [](auto&&... opened) { return Dispatch{}(opened...); };
    return with_lvalues(erasure_of<Args>::template open<Positions::value>(args)...);
  }
};

/// mp_unique recurses once for each item, which is too deep for a table. This does for each kind.
template <class List>
struct few_distinct : std::type_identity<List> {};
template <class First, class... Others>
struct few_distinct<mp::mp_list<First, Others...>> {
  using type =
      mp::mp_push_front<typename few_distinct<mp::mp_remove<mp::mp_list<Others...>, First>>::type,
                        First>;
};

/// Whether these types have a common one that neither dangles nor changes a sign.
template <class First, class... Others>
inline constexpr bool safely_common =
    (std::is_same_v<First, Others> && ...) ||
    ((std::is_signed_v<First> && ... && std::is_signed_v<Others>)) ||
    ((std::is_unsigned_v<First> && ... && std::is_unsigned_v<Others>));

template <class... Types>
struct common_value : std::common_type<Types...> {
  static_assert(
      safely_common<Types...>,
      "the methods in a run-time table must return one type, or numbers of one signedness");
};

template <class Cell>
using is_filled = mp::mp_bool<Cell::filled>;

template <class Function, class Dispatch, class... Args>
class run_time_table {
  template <class Positions>
  using cell_at = cell<Function, Dispatch, Positions, Args...>;
  using cells =
      mp::mp_transform<cell_at,
                       mp::mp_product<mp::mp_list, mp::mp_iota_c<alternative_count<Args>>...>>;

  template <class Cell>
  using returned_by = decltype(Cell::call(std::declval<Args&>()...));
  using filled = mp::mp_copy_if<cells, is_filled>;
  using returned = typename few_distinct<mp::mp_transform<returned_by, filled>>::type;
  static_assert(!mp::mp_empty<returned>::value, "no alternative of these arguments has a method");

  template <class T>
  using can_fail = mp::mp_bool<is_result<T>>;
  template <class T>
  using success = typename as_result<T>::value_type;
  using value = typename mp::mp_apply<common_value, mp::mp_transform<success, returned>>::type;
  // Where no method can fail, cells return the bare value, which travels in registers.
  using outcome =
      std::conditional_t<mp::mp_any_of<returned, can_fail>::value, result<value>, value>;

  template <class Cell>
  static outcome enter(Args&... args) {
    if constexpr (std::is_void_v<returned_by<Cell>>) {
      Cell::call(args...);
      return outcome();
    } else {
      return outcome(Cell::call(args...));
    }
  }

  using entry_point = outcome (*)(Args&...);

  template <class Cell>
  static constexpr entry_point entry_of() noexcept {
    if constexpr (Cell::filled) return enter<Cell>;
    return nullptr;
  }

  template <class Cell>
  static constexpr const miss* miss_in() noexcept {
    using found = typename Cell::found;
    if constexpr (!Cell::filled) {
      using listed =
          std::conditional_t<found::count == 0, typename found::visible, typename found::best>;
      return &miss_of < Function, found::count != 0, typename found::types, listed > ::value;
    }
    return nullptr;
  }

  template <class... Cells>
  struct columns {
    static constexpr std::array<entry_point, sizeof...(Cells)> entries{entry_of<Cells>()...};
    static constexpr std::array<const miss*, sizeof...(Cells)> misses{miss_in<Cells>()...};
  };

 public:
  static result<value> call(Args&... args) {
    using table = mp::mp_rename<cells, columns>;
    if ((detail::is_valueless(args) || ...)) [[unlikely]] {
      return report_valueless(name_of<Function>);
    }
    std::size_t number = 0;
    ((number = number * alternative_count<Args> + erasure_of<Args>::position(args)), ...);
    const entry_point entry = table::entries[number];
    if constexpr (!std::is_same_v<cells, filled>) {
      if (entry == nullptr) [[unlikely]]
        return report(*table::misses[number]);
    }
    if constexpr (std::is_void_v<outcome>) {
      entry(args...);
      return {};
    } else {
      return entry(args...);
    }
  }
};

/// A type, such as any_view, that opens in every call unless the chosen method asks for it by name.
template <class T>
concept opens_by_itself = requires { requires erasure<T>::by_itself; };

template <class Pattern>
inline constexpr bool names_erased = opens_by_itself<Pattern>;
template <template <class...> class List, class... Patterns>
inline constexpr bool names_erased<List<Patterns...>> = (names_erased<Patterns> || ...);

template <class Resolution>
constexpr bool asks_for_erased() noexcept {
  if constexpr (Resolution::count == 1) {
    return names_erased<signature_of<mp::mp_front<typename Resolution::best>>>;
  }
  return false;
}

template <class T>
using opens_itself = mp::mp_bool<opens_by_itself<T>>;

template <class Resolution>
concept needs_table = mp::mp_any_of<typename Resolution::types, opens_itself>::value &&
                      !asks_for_erased<Resolution>();

}  // namespace sluice::detail
