// All that a run's pose files need, but for their rows.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "hypersample/body/body.hpp"
#include "hypersample/io/pose_outputs.hpp"

struct PoseExport {
  hs::Body<float> body;  ///< in the tracker's unit, of which the calibration's has `scale`
  double scale = 1, fps = 1;
  std::int64_t first_number = 0;
  hs::Vec3<double> origin{};
  std::vector<hs::io::Path> inputs{};
  std::vector<std::string> cameras{};
  /// These two throw if the take leaves them open, and are asked only if a file needs them.
  std::function<double()> metres_per_unit{};
  std::function<hs::io::World()> vertical{};
  std::map<int, hs::Body<float>> fitted{};  ///< by person

  [[nodiscard]] hs::io::PoseOutputs open(std::span<const hs::io::Path> paths) const {
    return {paths, body.skeleton(), inputs, cameras};
  }

  /// Before the first row.
  void prepare(hs::io::PoseOutputs& outputs) const {
    outputs.number_from(first_number);
    outputs.set_origin(origin);
    if (outputs.needs_unit()) metres_per_unit();
  }

  void commit(hs::io::PoseOutputs& outputs,
              std::span<hs::io::OutputFile* const> others = {}) const {
    hs::io::World world = outputs.needs_up() ? vertical() : hs::io::World{};
    if (outputs.needs_unit()) world.metres_per_unit = metres_per_unit();
    const auto in_metres = [&](int person) {
      hs::Body<float> own = fitted.at(person);
      own.multiply_lengths(static_cast<float>(world.metres_per_unit / scale));
      return hs::io::Armature(own.skeleton());
    };
    outputs.commit(world, fps, in_metres, others);
  }

  /// Calls `visit` with what the angles CSV has in each row.
  void each_angles(std::span<const hs::io::PoseRecord> rows, auto visit) const {
    const hs::io::Armature armature(body.skeleton());
    hs::io::detail::PoseArchive archive(std::filesystem::temp_directory_path() / "angles",
                                        armature.landmarks.size());
    for (const hs::io::PoseRecord& row : rows) archive.add(row);
    archive.settle(fps);
    const bool upright = hs::detail::is_person(armature.body.view());
    hs::io::detail::each_angles(archive, armature.body.view(),
                                upright ? vertical() : hs::io::World{},
                                [&](const auto& /*row*/, auto angles) { visit(angles); });
  }

  /// A copy that outlives the take.
  [[nodiscard]] PoseExport settled() const {
    PoseExport copy = *this;
    settle(copy.metres_per_unit);
    settle(copy.vertical);
    return copy;
  }

 private:
  template <class T>
  static void settle(std::function<T()>& ask) {
    try {
      if (ask) ask = [value = ask()] { return value; };
    } catch (const hs::io::OptionNeeded& error) {
      ask = [error]() -> T { throw error; };
    }
  }
};
