"""What the tool says of its evidence, against OpenCV's projections of the joints that it writes."""

import itertools
import re
import unittest
from dataclasses import replace

import cv2
import numpy as np

from staging import FRAMES, NAMES, SCORED, Run, columns, film, motion, ring, turned

SUMMARY = r"camera (\S+) saw .* in (\d+) of (\d+) .* ([\d.]+) px.* ([\d.]+) px in frame (\d+)"


def run(cameras, views, *options, **more):
    return Run(cameras, views, "--layout", "body25b", *options, outputs=["quality.csv"], **more)


def misfits(result, name):
    return columns(result.quality, [name], ["misfit"])[:, 0, 0]


def mean_of_seen(values, seen, axis):
    with np.errstate(invalid="ignore"):
        return np.where(seen, values, 0).sum(axis) / seen.sum(axis)


def reprojected(camera, view, joints):
    """Per frame, the mean distance in pixels between the keypoints and the joints."""
    apart = np.linalg.norm((camera.film(joints, noise=0) - view)[..., :2], axis=2)
    return mean_of_seen(apart, view[..., 2] > 0, 1)


def off_the_rays(camera, view, joints):
    undistort = cv2.fisheye.undistortPoints if camera.fisheye else cv2.undistortPoints
    pixels = view[..., :2].copy().reshape(-1, 1, 2)
    flat = undistort(pixels, camera.matrix, np.array(camera.distortions))
    rays = np.insert(flat.reshape(len(view), -1, 2), 2, 1, axis=2)
    own = joints @ camera.rotation.T + camera.translation
    return np.linalg.norm(np.cross(own, rays), axis=2) / np.linalg.norm(rays, axis=2)


class Quality(unittest.TestCase):
    def assert_close(self, actual, expected, **tolerance):
        np.testing.assert_allclose(actual, expected, **{"rtol": 0.005, **tolerance})

    def test_table_and_summary(self):
        """Wide lenses with the subject off their axes, in millimetres, and with gaps."""
        fisheye = {"focal": 280.0, "distortions": (0.08, -0.03, 0.01, -0.002), "fisheye": True}
        for lens, options in ({"focal": 350.0}, []), (fisheye, ["--online"]):
            with self.subTest(options):
                cameras = [turned(camera, 15) for camera in ring(3, **lens)]
                views = film(cameras)
                views[1][60:90] = 0
                views[2][:, NAMES.index("LWrist")] = 0
                views[0][40, NAMES.index("RKnee"), 0] += 80
                for view in views:
                    view[:, NAMES.index("RHeel")] = 0
                cameras = [replace(c, translation=1000 * c.translation) for c in cameras]
                result = run(cameras, views, *options)
                self.assertEqual([row["status"] for row in result.quality], list(result.status))
                self.assert_joints(result, cameras, views)
                self.assert_cameras(result, cameras, views)
                unseen = re.search("never seen.*: (.*)", result.log)[1].split(", ")
                self.assertEqual(set(unseen) & set(NAMES), {"RHeel"})

    def assert_joints(self, result, cameras, views):
        seen = np.array(views)[..., 2] > 0
        squares = [off_the_rays(*pair, result.joints) ** 2 for pair in zip(cameras, views)]
        table = columns(result.quality, NAMES, ["views", "residual"])
        np.testing.assert_array_equal(table[..., 0], seen.sum(0))
        self.assert_close(table[..., 1], np.sqrt(mean_of_seen(squares, seen, 0)), atol=0.05)

    def assert_cameras(self, result, cameras, views):
        lines = re.findall(SUMMARY, result.log)
        self.assertEqual([line[0] for line in lines], ["cam1", "cam2", "cam3"], result.log)
        for camera, view, (name, *figures) in zip(cameras, views, lines):
            pixels = reprojected(camera, view, result.joints)
            self.assert_close(misfits(result, name), pixels)
            expected = [np.isfinite(pixels).sum(), FRAMES, np.nanmedian(pixels), np.nanmax(pixels)]
            self.assert_close(np.array(figures[:4], float), expected, atol=0.06)
            self.assertEqual(int(figures[4]), np.nanargmax(pixels))

    def test_cameras_keep_their_names(self):
        """The first has no entry, and the third is miscalibrated."""
        names = ["spare", "=1+1", "bad", 'a,"b"', "007"]
        cameras = [replace(camera, name=name) for camera, name in zip(ring(5), names)]
        views = [None, *film(cameras)[1:]]
        cameras[2] = turned(cameras[2], 3)
        result = run(cameras, views, "--keep-calibration")
        titles = [title[:-7] for title in result.quality[0] if title.endswith("_misfit")]
        self.assertEqual(titles, ["'=1+1", *names[2:]])
        self.assertEqual({row["bad_misfit"] for row in result.quality}, {""})
        self.assertIn("camera bad contributed to no frame", result.log)
        for title, view in zip([titles[0], *titles[2:]], [1, 3, 4]):
            expected = reprojected(cameras[view], views[view], result.joints)
            self.assert_close(misfits(result, title), expected)

    def test_a_lost_frame_has_no_evidence(self):
        views = film(ring(3))
        for view in views:
            view[60:120] = 0
        lost = [row for row in run(ring(3), views).quality if row["status"] == "lost"]
        self.assertEqual({cell for row in lost for cell in list(row.values())[4:]}, {""})

    def test_everybody(self):
        people = [film(ring(3), motion() + [shift, 0, 0]) for shift in (-0.7, 0.7)]
        views = list(np.stack(people, 2))
        for options in [], ["--online"]:
            with self.subTest(options):
                result = run(ring(3), views, "--people", "all", *options)
                starts = [
                    [line.split(",")[:4] for line in result.files[kind].splitlines()]
                    for kind in ("csv", "quality.csv")
                ]
                self.assertEqual(*starts)
                self.assertEqual(len(result.quality), 2 * FRAMES)
                frames = [int(row["frame"]) for row in result.quality]
                each = [reprojected(ring(3)[1], own[1][frames], result.joints) for own in people]
                self.assert_close(misfits(result, "cam2"), np.min(each, 0))

    def test_nothing_is_left_by_a_failed_run(self):
        """The TRC file needs an up axis, which is found wanting only at the end."""
        upturned = motion() * [-1, -1, 1] + [0, 1.9, 0]
        result = Run(ring(3), film(ring(3), upturned), outputs=["quality.csv", "trc"])
        self.assertRegex(result.log, "(?s)tracking: .*up is unclear")
        self.assertEqual((result.code, result.files), (1, {}))


class Detect(unittest.TestCase):
    @staticmethod
    def detect(cameras, views):
        return Run(cameras, views, outputs=["quality.csv"], verb="detect", fps=None)

    def assert_covered(self, result, truth):
        errors = np.linalg.norm(result.joints - truth, axis=2)
        self.assertGreater((errors < 1.7 * result.sd[..., 0])[:, SCORED].mean(), 0.9)

    def test_status_follows_the_views_of_each_frame(self):
        truth = motion()[::5]
        views = film(ring(3), truth)
        views[0][10:] = views[1][20:] = 0
        result = self.detect(ring(3), views)
        self.assertEqual(list(result.status), ["tracked"] * 20 + ["predicted"] * 10, result.log)
        self.assert_covered(result, truth)
        for name, count in ("cam1", 10), ("cam2", 20), ("cam3", 30):
            self.assertEqual(list(np.flatnonzero(misfits(result, name) < 5)), list(range(count)))

    def test_one_view_doubts_its_floor(self):
        camera, truth = ring(2)[1], motion()[::10]
        deviations = []
        for level in 0, 0.3, 0.75, -0.5:
            with self.subTest(level):
                origin = np.array([0, level, 0])
                moved = replace(camera, translation=camera.translation + camera.rotation @ origin)
                result = self.detect([moved], [camera.film(truth)])
                self.assertEqual(set(result.status), {"predicted"}, result.log)
                self.assert_covered(result, truth - origin)
                deviations.append(result.sd.mean())
        self.assertLess(deviations[0], min(0.45, *deviations[1:]))

    def test_unrelated_stills_are_no_fault(self):
        for cameras, frames in itertools.product([2, 3], [1, 3, 40]):
            with self.subTest(cameras=cameras, frames=frames):
                truth = np.random.default_rng(frames).permutation(motion())[:frames]
                result = self.detect(ring(cameras), film(ring(cameras), truth))
                self.assertEqual(list(result.status), ["tracked"] * frames, result.log)
                self.assertNotRegex(result.log, "offset|left out|roughly")
                self.assertLess(result.errors(truth).mean(), {2: 27, 3: 20}[cameras])

    def test_is_diagnosed_as_a_tracked_take_is(self):
        truth = motion()[:40]
        views = film(ring(4), truth)
        result = self.detect(ring(4), [views[1], views[0], *views[2:]])
        self.assertEqual((result.code, result.files), (1, {}))
        self.assertRegex(result.log, "cam1 and cam2 .*exchanged")

        cameras = [replace(c, translation=100 * c.translation) for c in ring(4)]
        cameras[2] = turned(cameras[2], 3)
        result = self.detect(cameras, views)
        self.assertRegex(result.log, "(?s)layout: body25b.*cam3 .*corrected.*centimetres")
        self.assertEqual(list(result.status), ["tracked"] * 40)
        result.joints /= 100
        self.assertLess(result.errors(truth).mean(), 20)


if __name__ == "__main__":
    unittest.main()
