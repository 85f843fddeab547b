// What the commands' arguments have in common. Only commands.cpp's unit includes this.
#pragma once

#include <tbb/info.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "host.hpp"
#include "hypersample/camera/up_axis.hpp"
#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/io/take_options.hpp"
#include "network_options.hpp"

namespace io = hs::io;

template <class Value>
using Choices = std::vector<std::pair<std::string, Value>>;

/// An option that takes one of the words in `choices`, in any letter case.
template <class Value, class Target>
void add_choice(CLI::App& command, const std::string& name, Target& target,
                const Choices<Value>& choices, const std::string& help) {
  const std::string words = io::listed(choices, &Choices<Value>::value_type::first);
  const auto choose = [name, choices, words, &target](const std::string& given) {
    const auto choice = std::ranges::find_if(
        choices, [&](const auto& pair) { return io::same_letters(pair.first, given); });
    if (choice == choices.end())
      throw CLI::ValidationError(name, given + " is not one of " + words);
    target = choice->second;
  };
  command.add_option_function<std::string>(name, choose, help + ": " + words)->type_name("WORD");
}

/// Unlike CLI11's own checks, this refuses NaN and words its message for a user.
template <class Number>
CLI::Validator between(Number low, Number high) {
  const auto check = [=](const std::string& given) {
    const auto value = io::parse_number<Number>(given);
    const char* kind = std::is_integral_v<Number> ? "a whole number" : "a number";
    return value && *value >= low && *value <= high
               ? ""
               : io::joined(given, " is not ", kind, " from ", low, " to ", high);
  };
  return {check, ""};
}

/// `kind` stands for the value in the help, as in `--out FILE`.
CLI::Option* add_value(CLI::App& command, const char* name, const char* kind, auto& target,
                       const char* help) {
  return command.add_option(name, target, help)->type_name(kind);
}

template <class Number>
CLI::Option* add_number(CLI::App& command, const char* name, auto& target, Number low, Number high,
                        const char* help) {
  return add_value(command, name, "N", target, help)->check(between(low, high));
}

/// Refuses an `--out` that is one of `inputs`, or has none of `extensions`.
inline void check_outputs(std::span<const io::Path> outputs,
                          std::initializer_list<std::string_view> extensions,
                          const std::vector<io::Path>& inputs) {
  for (const io::Path& output : outputs) {
    io::refuse_overwriting(output, inputs);
    if (io::has_any_extension(output, extensions)) continue;
    const auto others = std::span(extensions).subspan(1);
    throw io::FileError(output, io::joined("--out takes a ", *extensions.begin(), " file",
                                           others.empty() ? "" : ", or ", io::listed(others)));
  }
}

inline void require_input(const io::RecordingFolders& folders) {
  if (folders.keypoints.empty() && folders.masks.empty() && folders.images.empty()) {
    throw CLI::RequiredError("--keypoints, --masks or --images");
  }
}

inline void add_threads(CLI::App& command, int& threads) {
  threads = tbb::info::default_concurrency();
  add_number(command, "--threads", threads, 1, 1024, "Threads to use, one per core by default");
}

inline void add_frame_range(CLI::App& command, io::FrameRange& range) {
  const auto read = [&range](const std::string& given) {
    const std::size_t colon = given.find(':');
    const auto bound = [&](const std::string& text) {
      const auto number = io::parse_number<std::int64_t>(text);
      if (colon == std::string::npos || (!text.empty() && number.value_or(-1) < 0)) {
        throw CLI::ValidationError("--frames", given + " is not like 100:200, 100: or :200");
      }
      return number;
    };
    range = {bound(given.substr(0, colon)), bound(given.substr(colon + 1))};
  };
  command
      .add_option_function<std::string>("--frames", read,
                                        "Only the input's frames A up to, but not including, B")
      ->type_name("A:B");
}

/// `--seed` and `--threads`, into the members of those names.
template <class Options>
void add_seed_and_threads(CLI::App& command, Options& options) {
  add_number<std::uint64_t>(command, "--seed", options.seed, 0, UINT64_MAX,
                            "Seed of the random numbers, 0 by default");
  add_threads(command, options.threads);
}

inline void add_weights(CLI::App& command, io::Path& weights) {
  add_value(command, "--weights", "DIR", weights,
            "The pose network's, if not where set-up puts them")
      ->needs("--images");
}

/// After `--images`.
inline void add_network(CLI::App& command, NetworkOptions& options) {
  add_weights(command, options.weights);
  add_value(command, "--save-keypoints", "DIR", options.saved_keypoints,
            "Write the pose network's keypoints, for --keypoints");
}

inline void add_layout(CLI::App& command, std::optional<hs::KeypointLayout>& target) {
  Choices<hs::KeypointLayout> layouts;
  for (const auto& layout : hs::keypoint_layouts) layouts.emplace_back(layout.name, layout);
  add_choice(command, "--layout", target, layouts, "The keypoints' order");
}

/// `--up`, `--unit` and `--layout`, into the members `up`, `metres_per_unit` and `layout`.
template <class Options>
void add_conventions(CLI::App& command, Options& options) {
  Choices<hs::Vec3<double>> axes;
  for (const hs::Axis& axis : hs::world_axes) axes.emplace_back(axis.name, axis.direction);
  add_choice(command, "--up", options.up, axes, "The calibration's upward axis");
  const auto read_unit = [&options](const std::string& given) {
    const auto metres = io::detail::metres_in(given);
    options.metres_per_unit = metres ? metres : io::parse_number<double>(given);
    if (const double length = options.metres_per_unit.value_or(0); length < 1e-9 || length > 1e9) {
      throw CLI::ValidationError("--unit",
                                 given + " is not one of m, cm, mm, or a length in metres");
    }
  };
  command
      .add_option_function<std::string>(
          "--unit", read_unit, "The calibration's unit: m, cm, mm, or its length in metres")
      ->type_name("WORD");
  if constexpr (requires { options.layout; }) add_layout(command, options.layout);
}
