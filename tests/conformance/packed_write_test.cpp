// Writes of rows that are long enough for packs, at every alignment. CUDA has a kernel for those.
#include "conformance/suite.hpp"

namespace test {
namespace {

/// Rows of small integers in a buffer, with a copy on the host that says what the buffer should
/// hold.
template <class T>
struct padded_rows {
  padded_rows(generator& random, const layout& where)
      : shape(where), expected(static_cast<std::size_t>(buffer_length(where) + 16)) {
    for (T& x : expected) x = to_element<T>(static_cast<wide>(random.between(0, 5)));
    buffer = upload(expected).value();
  }

  [[nodiscard]] auto get() { return view_with<3>(buffer, shape); }
  [[nodiscard]] std::vector<T> values() const {
    std::vector<T> all;
    for (const index offset : offsets_of(shape)) all.push_back(expected.begin()[offset]);
    return all;
  }

  /// Expects element i to be `value_of(i)`, and the rest of the buffer to be as it was.
  template <class ValueOf>
  void expect_written(const ValueOf& value_of) {
    for (std::size_t i = 0; const index offset : offsets_of(shape))
      expected.begin()[offset] = value_of(i++);
    EXPECT_TRUE(elements_of(buffer) == expected) << to_string(shape);
  }

  layout shape;
  std::vector<T> expected;
  sl::array<T, 1, space> buffer;
};

/// One run or several, of about `length`, whose starts and ends may or may not be aligned.
layout rows_of_about(generator& random, index length) {
  const bool is_aligned = random.one_in(3);
  const index unit = is_aligned ? 16 : 1;
  const index columns = random.between(length / 2, length) / unit * unit;
  const index pitch = columns + unit * random.between(0, 3);
  const auto rows = random.pick<index>({1, 5});
  return make_layout({random.pick<index>({1, 3}), rows, columns}, {(rows + 1) * pitch, pitch, 1},
                     is_aligned ? 0 : random.between(0, 16));
}

TEST(PackedWrites, CopyAndFillExactlyTheView) {
  generator random(41);
  using widths = boost::mp11::mp_list<std::int8_t, short, float, std::complex<double>>;
  boost::mp11::mp_for_each<widths>([&]<class T>(T) {
    for (int round = 0; round != 12; ++round) {
      const layout shape = rows_of_about(random, 1200 / index{sizeof(T)});
      padded_rows<T> from(random, shape);
      padded_rows<T> to(random, shape);
      ASSERT_OK(sl::copy(to.get(), from.get()));
      to.expect_written([values = from.values()](std::size_t i) { return values[i]; });
      const T value = to_element<T>({7, -3});
      ASSERT_OK(sl::fill(to.get(), value));
      to.expect_written([&](std::size_t) { return value; });
    }
  });
}

/// `out = x * scale + out`, with a scale for each row.
template <class Out, class In>
void check_update(generator& random) {
  for (int round = 0; round != 12; ++round) {
    const layout shape = rows_of_about(random, 600);
    padded_rows<In> x(random, shape);
    padded_rows<Out> out(random, shape);
    const std::vector<index> extents(shape.extents().begin(), shape.extents().end());
    padded_rows<In> scale(random, make_layout(extents, {extents[1], 1, 0}, 1));
    ASSERT_OK(sl::assign(out.get(), sl::cast<Out>(x.get() * scale.get() + out.get())));
    out.expect_written(
        [xs = x.values(), scales = scale.values(), before = out.values()](std::size_t i) {
          return to_element<Out>(magnitude_of(xs[i]) * magnitude_of(scales[i]) +
                                 magnitude_of(before[i]));
        });
  }
}

TEST(PackedWrites, UpdateInPlaceFromOperandsOfOtherWidths) {
  generator random(42);
  check_update<sl::bfloat16, float>(random);
  check_update<float, sl::float16>(random);
  check_update<std::int8_t, std::int8_t>(random);
  check_update<std::complex<float>, int>(random);
}

}  // namespace
}  // namespace test
