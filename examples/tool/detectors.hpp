// The detectors behind one signature, so that they compile without the readers.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "hypersample/body/layouts.hpp"
#include "hypersample/image/image_view.hpp"
#include "hypersample/likelihood/detector_model.hpp"
#include "hypersample/pipeline/detection.hpp"

using Cameras = std::vector<hs::Camera<float>>;
using People = hs::Result<std::vector<hs::Detection>>;
/// Takes one `View` per camera.
template <class View>
using AnyDetector = std::function<People(const std::vector<View>&)>;

AnyDetector<std::vector<float>> keypoint_detector(const Cameras& cameras,
                                                  const hs::KeypointLayout& layout,
                                                  const hs::DetectorOptions& options);
AnyDetector<hs::MaskView> mask_detector(const Cameras& cameras, const hs::DetectorOptions& options);
/// `given` is the weights' folder, if the user named one.
/// Empty if the pose network or its weights are not there, and it then says so. Each of the
/// result's detectors has a network to itself. `model` must outlive them.
using MakeImageDetector =
    std::function<AnyDetector<hs::ColourView>(const Cameras&, const hs::DetectorOptions&)>;
MakeImageDetector network_detectors(const std::filesystem::path& given,
                                    const hs::DetectorModel& model);
/// The published detector takes one camera. `model` must outlive the detector.
AnyDetector<hs::ColourView> image_detector(const Cameras& cameras, const hs::DetectorModel& model,
                                           bool published, const hs::DetectorOptions& options);
