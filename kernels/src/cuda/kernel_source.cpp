#include "cuda/kernel_source.hpp"

#include <sluice/expressions/promotion.hpp>

#include "cuda/write_shape.hpp"
#include "generator/generator.hpp"

namespace sluice::detail::gpu {
namespace {

std::string carrier_name(dtype carrier) {
  switch (carrier) {
    case dtype::boolean: return "unsigned char";
    case dtype::int32: return "int";
    case dtype::uint32: return "u32";
    case dtype::int64: return "i64";
    case dtype::uint64: return "u64";
    case dtype::float32: return "float";
    case dtype::float64: return "double";
    default: return concat({"complex_pair<", carrier == dtype::complex64 ? "float>" : "double>"});
  }
}

std::string loader_type(dtype type) {
  if (is_integer(type)) return "integer_loader<u64>";
  if (is_half(type)) return concat({"half_loader<", type == dtype::bfloat16 ? "true>" : "false>"});
  return concat({"plain_loader<", carrier_name(type), ">"});
}

std::string loader_of(dtype type) {
  if (!is_integer(type)) return loader_type(type) + "{}";
  return concat({loader_type(type), "{", size_of(type),
                 is_signed_integer(type) ? ", true" : ", false",
                 type == dtype::boolean ? ", true}" : ", false}"});
}

class cuda_dialect final : public dialect {
 public:
  [[nodiscard]] std::string type(dtype carrier) const override { return carrier_name(carrier); }

  [[nodiscard]] std::string input(const step& source) const override {
    const std::string carrier = type(carrier_of(source.type));
    const std::size_t number = source.from[0];
    if (source.kind == step_kind::scalar)
      return concat({"argument_at<", carrier, ">(slot + ", number, ")"});
    return concat({"static_cast<", carrier, ">(x", number, ")"});
  }

  [[nodiscard]] std::string call(std::string_view function, dtype /*carrier*/,
                                 const std::string& arguments) const override {
    return concat({"element_function<function_id::", function, ">::apply(", arguments, ")"});
  }

  [[nodiscard]] std::string convert(dtype to, dtype /*from*/,
                                    const std::string& argument) const override {
    return concat({"math::convert<", type(to), ">(", argument, ")"});
  }

  [[nodiscard]] std::string to_odd(dtype /*from*/, const std::string& argument) const override {
    return concat({"math::round_to_odd(", argument, ")"});
  }

  [[nodiscard]] std::string narrow(dtype type, bool saturates,
                                   const std::string& argument) const override {
    const std::size_t bits = type == dtype::float16    ? 10
                             : type == dtype::bfloat16 ? 7
                                                       : 8 * size_of(type);
    return concat({"math::narrow<", bits, saturates ? ", true>(" : ", false>(", argument, ")"});
  }
};

class source_writer {
 public:
  explicit source_writer(const kernel_spec& spec)
      : spec_(spec), expression_(*spec.inputs.expression), inputs_(spec.inputs.moving()) {}

  std::string write() {
    add({"#include <sluice/cuda/device/generated.hpp>\n\nnamespace sluice::detail::gpu {\n\n"});
    if (reduces())
      add({"using reducer = ",
           over_reducers([&](std::size_t k) { return std::string(spec_.reducers[k].type); },
                         "both<", ">"),
           ";\n\n"});
    add({"struct loader {\n  using memory = ",
         spec_.variant.reads_destination ? "coherent_memory" : "input_memory",
         ";\n  using value = ",
         reduces() ? "reducer::value_type" : carrier_name(carrier_of(spec_.destination)),
         ";\n  static constexpr int operands = ", inputs_.size(),
         ";\n  static constexpr int in_flight = ", in_flight_for(inputs_),
         ";\n\n  const outcome* slot;\n"});
    for (std::size_t i = inputs_.size(); i != spec_.inputs.size(); ++i) {
      add({"  ", loader_type(spec_.inputs[i].type), "::value x", i, ";\n"});
    }
    write_compute();
    write_loads();
    if (is(reduce_kernel::narrow) || (reduces() && is(reduce_kernel::runs))) write_unpack();
    if (!reduces()) write_store();
    if (!reduces() && is(reduce_kernel::runs)) write_packed();
    add({"};\n\n"});
    write_kernel();
    add({"\n}  // namespace sluice::detail::gpu\n"});
    return std::move(text_);
  }

 private:
  void add(std::initializer_list<text_piece> pieces) { text_ += concat(pieces); }
  [[nodiscard]] bool reduces() const { return !spec_.reducers.empty(); }
  [[nodiscard]] bool is(reduce_kernel kernel) const { return spec_.variant.kernel == kernel; }
  [[nodiscard]] bool is_position(std::size_t i) const { return inputs_[i].is_position; }
  [[nodiscard]] bool is_crossed(std::size_t i) const {
    return (spec_.variant.crossed >> i & 1U) != 0;
  }

  /// The texts that are not empty, with commas between them.
  template <class Text>
  [[nodiscard]] std::string over_inputs(Text text_of, std::string_view between = ", ") const {
    std::string all;
    for (std::size_t i = 0; i != inputs_.size(); ++i) {
      const std::string one = text_of(i);
      if (!one.empty()) all += concat({all.empty() ? "" : between, one});
    }
    return all;
  }

  /// Nested as a `both` is.
  template <class Text>
  [[nodiscard]] std::string over_reducers(Text text_of, std::string_view open,
                                          std::string_view close) const {
    std::string all = text_of(spec_.reducers.size() - 1);
    for (std::size_t k = spec_.reducers.size() - 1; k-- != 0;)
      all = concat({open, text_of(k), ", ", all, close});
    return all;
  }

  void write_compute() {
    const auto result = [&](std::size_t part) {
      const std::size_t k = expression_.result_of(part);
      const std::string type = concat({spec_.reducers[part].type, "::value_type"});
      const auto converted = [&](std::size_t number, const std::string& to) {
        return concat(
            {"math::convert<", to, ">(", variable_of(expression_.results[number].step), ")"});
      };
      if (!expression_.has_second(k)) return converted(k, type);
      const std::string factor = concat({"decltype(", type, "::x)"});
      return concat({"{", converted(k, factor), ", ", converted(k + 1, factor), "}"});
    };
    add({"  SLUICE_DEVICE value compute(", over_inputs([&](std::size_t i) {
           return concat(
               {is_position(i) ? "i64" : loader_type(inputs_[i].type) + "::value", " x", i});
         }),
         ") const {\n", write_steps(expression_, cuda_dialect{}), "    return ",
         reduces() ? over_reducers(result, "{", "}") : variable_of(expression_.results[0].step),
         ";\n  }\n\n"});
  }

  [[nodiscard]] std::string load_of(std::size_t i) const {
    return is_position(i)
               ? concat({"reinterpret_cast<i64>(at[", i, "]) - ", position_origin})
               : concat({loader_of(inputs_[i].type), ".template load<Memory>(at + ", i, ")"});
  }

  void write_load(std::string_view type, std::string_view name, const std::string& fields) {
    add({"  template <class Memory>\n  SLUICE_DEVICE ", type, " ", name,
         "(const char* const* at) const {\n    return {", fields, "};\n  }\n"});
  }

  void write_loads() {
    const auto field = [&](std::size_t i) {
      return concat(
          {is_position(i) ? "i64" : loader_type(inputs_[i].type) + "::raw", " x", i, ";"});
    };
    const auto load = [&](std::size_t i) { return load_of(i); };
    add({"  struct raw { ", over_inputs(field, " "),
         " };\n  SLUICE_DEVICE value widen(const raw& in) const {\n    return compute(",
         over_inputs([&](std::size_t i) {
           return is_position(i) ? concat({"in.x", i})
                                 : concat({loader_of(inputs_[i].type), ".widen(in.x", i, ")"});
         }),
         ");\n  }\n"});
    if (!is(reduce_kernel::tiles)) {
      write_load("raw", "load", over_inputs(load));
      return;
    }
    const auto if_crossed = [&](auto text_of) {
      return [=, this](std::size_t i) { return is_crossed(i) ? text_of(i) : ""; };
    };
    add({"  struct crossed { ", over_inputs(if_crossed(field), " "), " };\n"});
    write_load("raw", "load_straight",
               over_inputs([&](std::size_t i) { return is_crossed(i) ? "{}" : load(i); }));
    write_load("crossed", "load_crossed", over_inputs(if_crossed(load)));
    add({"  SLUICE_DEVICE static void join(raw& to, const crossed& from) { ",
         over_inputs(
             if_crossed([](std::size_t i) { return concat({"to.x", i, " = from.x", i, ";"}); }),
             " "),
         " }\n"});
  }

  void write_unpack() {
    const std::string each = loader_of(inputs_[0].type);
    add({"  static constexpr int per_round = ", loader_type(inputs_[0].type),
         "::per_round;\n  SLUICE_DEVICE static u32 size() { return ", each,
         ".size(); }\n  SLUICE_DEVICE static int rounds() { return ", each, ".rounds(); }\n",
         "  SLUICE_DEVICE value unpack(const uint4* packs, int round, int i) const {\n",
         "    return compute(", over_inputs([&](std::size_t i) {
           return concat({each, ".unpack(packs + ", i, ", round, i)"});
         }),
         ");\n  }\n"});
  }

  void write_store() {
    const dtype type = spec_.destination;
    const element_format format = format_of(type);
    const std::string bits = is_integer(type)
                                 ? "outcome_of(static_cast<u64>(widen(in)))"
                                 : concat({"outcome_of(widen(in), narrowing{",
                                           static_cast<int>(narrowing_to(type)), "})"});
    add({"  SLUICE_DEVICE outcome bits_of(const raw& in) const { return ", bits, ".item[0]; }\n",
         "  SLUICE_DEVICE void write(char* address, const raw& in) const {\n",
         "    store_element(address, bits_of(in), {", format.unit, ", ", format.units,
         "});\n  }\n"});
  }

  /// An input that stands still along the runs has one element for a whole pack.
  void write_packed() {
    const pack_shape pack = pack_shape_of(inputs_, spec_.variant.broadcast, spec_.destination);
    const auto stands_still = [&](std::size_t i) {
      return (spec_.variant.broadcast >> i & 1U) != 0;
    };
    const auto raw = [&](std::size_t i) { return loader_type(inputs_[i].type) + "::raw"; };
    const auto field = [&](std::size_t i) {
      return concat({stands_still(i) ? raw(i) : "uint4", " x", i, ";"});
    };
    const auto load = [&](std::size_t i) {
      return stands_still(i) ? load_of(i)
                             : concat({"load_pack<Memory, ", pack.width * size_of(inputs_[i].type),
                                       ">(at[", i, "])"});
    };
    const auto element = [&](std::size_t i) {
      return stands_still(i) ? concat({"in.x", i})
                             : concat({"element_in<", raw(i), ", ", size_of(inputs_[i].type),
                                       ">(in.x", i, ", i)"});
    };
    add({"  static constexpr u32 width = ", pack.width, ", unit = ", size_of(spec_.destination),
         ", packs = ", pack.packs, ";\n  struct packed { ", over_inputs(field, " "), " };\n"});
    write_load("packed", "load_packed", over_inputs(load));
    add({"  SLUICE_DEVICE void write_packed(char* address, const packed& in) const {\n",
         "    store_pack<unit, width>(address, [&](int i) { return bits_of({", over_inputs(element),
         "}); });\n  }\n"});
  }

  void write_kernel() {
    const reduce_kernel kernel = spec_.variant.kernel;
    const std::size_t slots = spec_.arguments().size();
    std::string loader = "loader{given.slot";
    for (std::size_t i = inputs_.size(); i != spec_.inputs.size(); ++i) {
      loader += concat({", load_uniform(", loader_of(spec_.inputs[i].type), ", given.slot + ",
                        expression_.scalars.size() + i - inputs_.size(), ")"});
    }
    add({"extern \"C\" __global__ void __launch_bounds__(block_threads, 2) ", generated_name,
         "(\n    const __grid_constant__ ", reduces() ? "reduce_job" : "map_job",
         " job, const __grid_constant__ tracks<", spec_.track_count(),
         "> on,\n    const __grid_constant__ arguments<", slots, "> given) {\n"});
    if (!reduces()) {
      add({"  run_map_",
           kernel == reduce_kernel::tiles  ? "tiles"
           : kernel == reduce_kernel::runs ? "runs"
                                           : "elements",
           "(job, on.of, ", loader, "});\n}\n"});
      return;
    }
    const auto object = [&](std::size_t k) {
      return concat({"argument_at<", spec_.reducers[k].type, ">(given.slot + ",
                     slots - (spec_.reducers.size() - k) * slots_per_reducer, ")"});
    };
    add({"  const reducer all = ", over_reducers(object, "{", "}"), ";\n  run_reduce_",
         kernel == reduce_kernel::tiles           ? "tiles"
         : kernel == reduce_kernel::short_results ? "short"
         : kernel == reduce_kernel::narrow        ? "narrow"
         : kernel == reduce_kernel::runs          ? "runs"
                                                  : "strided",
         "(job, on.of, ", loader, "}, all);\n}\n"});
  }

  const kernel_spec& spec_;
  const formula& expression_;
  std::span<const reduce_operand<cuda>> inputs_;
  std::string text_;
};

}  // namespace

std::size_t kernel_spec::track_count() const noexcept {
  const std::size_t outputs =
      reducers.size() == 1 ? static_cast<std::size_t>(reducers[0].results) : reducers.size();
  return inputs.expression->moving + 1 + outputs;
}

argument_list kernel_spec::arguments() const {
  argument_list slots;
  for (const raw_value& scalar : inputs.expression->scalars)
    slots.push_back(std::bit_cast<outcome>(scalar.bytes));
  for (const auto& uniform : inputs.subspan(inputs.expression->moving))
    slots.push_back({static_cast<u64>(address_of(uniform.data).byte), 0});
  for (const reducer_entry& reducer : reducers) {
    for (const outcome& slot : reducer.object) slots.push_back(slot);
  }
  if (slots.empty()) slots.emplace_back();  // C++ has no empty arrays
  return slots;
}

std::string kernel_spec::key() const {
  std::string text = key_of(*inputs.expression);
  for (const auto& input : inputs) text += input.is_position ? 'p' : static_cast<char>(input.type);
  text += concat({" ", static_cast<int>(variant.kernel), variant.reads_destination ? "r" : " ",
                  variant.crossed, " ", variant.broadcast, " ", static_cast<int>(destination)});
  for (const reducer_entry& reducer : reducers) text += reducer.type;
  return text;
}

std::string kernel_spec::source() const { return source_writer(*this).write(); }

}  // namespace sluice::detail::gpu
