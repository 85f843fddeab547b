#!/usr/bin/python3
"""in_browser.py TOOL BROWSER DRIVER, in a folder that holds the demo's take."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.ui import Select, WebDriverWait

TOOL, BROWSER, DRIVER = sys.argv[1:]
RED, GREEN = "rgb(229, 86, 109)", "rgb(63, 191, 127)"


def report(name, change, *options):
    """`change(camera, frame, frames)` gives the people that a camera shows in a frame."""
    for camera, folder in enumerate(sorted(Path("take/keypoints").iterdir())):
        files = sorted(folder.iterdir())
        frames = [json.loads(f.read_text())["people"][-1]["pose_keypoints_2d"] for f in files]
        (Path(name) / folder.name).mkdir(parents=True)
        for frame, file in enumerate(files):
            people = [{"pose_keypoints_2d": points} for points in change(camera, frame, frames)]
            (Path(name) / folder.name / file.name).write_text(json.dumps({"people": people}))
    subprocess.run([TOOL, "track", "--calibration", "take/calibration.toml", "--keypoints", name,
                    "--fps", "60", "--out", f"{name}.html", *options], check=True)


def shifted(camera, frame, frames):
    shift = 250 if camera == 1 and 100 <= frame < 120 else 0
    return [[x + shift * (i % 3 == 0) for i, x in enumerate(frames[frame])]]


def scrambled(camera, frame, frames):
    order = [(frame + k * 7) % 26 if camera == 2 else k for k in range(26)]
    return [[value for k in order for value in frames[frame][3 * k:3 * k + 3]]]


def setUpModule():
    global browser
    report("clean", lambda camera, frame, frames: [frames[frame]])
    report("shifted", shifted)
    report("scrambled", scrambled)
    report("two", lambda camera, frame, frames: [frames[frame % 120], frames[frame % 120 + 120]],
           "--people", "all")
    if BROWSER == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
        options.add_argument("--headless")
        browser = webdriver.Firefox(
            options=options, service=webdriver.firefox.service.Service(DRIVER))
        return
    options = webdriver.ChromeOptions()
    flags = "headless disable-gpu disable-quic disable-background-networking disable-sync".split()
    for flag in flags + ["disable-component-update"] + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    browser = webdriver.Chrome(options=options, service=webdriver.chrome.service.Service(DRIVER))


def tearDownModule():
    browser.quit()


def value(expression):
    """Of the page's own script, which Firefox hides from the driver's."""
    return browser.execute_script("""
        const script = document.createElement("script");
        script.textContent = `document.body.dataset.value = JSON.stringify(${arguments[0]})`;
        document.body.append(script);
        return JSON.parse(document.body.dataset.value);""", expression)


def find(selector):
    return browser.find_element("css selector", selector)


def until(condition):
    WebDriverWait(browser, 20, 0.05).until(lambda _: condition())


def at_frame(frame):
    until(lambda: f"frame {frame}," in find("#clock").text)


def press(*keys):
    ActionChains(browser).send_keys(*keys).perform()


def show(name, address=""):
    browser.get("about:blank")
    browser.get(Path(f"{name}.html").resolve().as_uri() + address)


class Desktop(unittest.TestCase):
    def setUp(self):
        browser.set_window_size(1400, 1100)

    def test_a_clean_take_is_called_good(self):
        show("clean")
        self.assertIn("Good", find("#grade").text)
        self.assertEqual(value("getComputedStyle(byId('grade')).color"), GREEN)
        self.assertIn("left", find("#legend").text)

    def test_a_bad_stretch_is_named_and_linked(self):
        show("shifted")
        self.assertEqual(value("getComputedStyle(byId('grade')).color"), RED)
        self.assertLess(find("#verdict").location["y"], 100)
        name = value("data.names[1]")
        found = re.search(rf"{name} is about (\d+) px .* in (\d+) frames", find("#findings").text)
        self.assertAlmostEqual(int(found[1]), 250, delta=25)
        self.assertAlmostEqual(int(found[2]), 20, delta=2)
        self.assertEqual(value("misfitsOf(people[0]).map(one => one.runs.length)"), [0, 1, 0])
        find("#worst").click()
        until(lambda: 100 <= value("state.frame") < 120)
        outlines = "panels.map(({figure}) => getComputedStyle(figure).outlineColor)"
        until(lambda: [colour == RED for colour in value(outlines)] == [False, True, False])

    def test_a_camera_that_is_left_out_is_marked_and_shows_its_keypoints(self):
        show("scrambled", "#30")
        self.assertIn(f"{value('data.names[2]')} was left out", find("#findings").text)
        self.assertIn("left out", find("figure:nth-child(3) figcaption").text)
        self.assertGreater(value("observed(30, 2, 0).length"), 15)

    def test_a_reading_has_its_unit_and_the_vertical(self):
        show("clean")
        self.assertRegex(find("#reading").text, r"y up \d\.\d+ ± \d\.\d+ m")
        self.assertIn("Up is +y", find("#axes").text)
        knee = next(name for name in value("data.angles") if re.search("knee.*flex", name, re.I))
        Select(find("#joint")).select_by_visible_text(knee)
        until(lambda: re.fullmatch(r"angle -?\d+\.\d ± \d+\.\d°", find("#reading").text))

    def test_people_have_their_own_colours_and_counts(self):
        show("two", "#60")
        self.assertEqual(value("new Set(people.map(one => one.colour)).size"),
                         value("people.length"))
        pictures = "[byId('space'), ...panels.map(p => p.canvas)].map(c => c.toDataURL())"
        before = value(pictures)
        Select(find("#person")).select_by_index(1)
        until(lambda: find("#shares").text.startswith("person 1:"))
        until(lambda: all(a != b for a, b in zip(before, value(pictures))))

    def test_the_view_zooms_gently_and_goes_back(self):
        show("clean")
        home = value("orbit")
        space = find("#space")
        for _ in range(20):
            ActionChains(browser).scroll_from_origin(
                ScrollOrigin.from_element(space), 0, 4).perform()
        until(lambda: value("orbit.distance") > home["distance"])
        self.assertLess(value("orbit.distance"), 1.25 * home["distance"])
        ActionChains(browser).drag_and_drop_by_offset(space, 90, 30).perform()
        self.assertAlmostEqual(value("orbit.yaw"), home["yaw"] - 0.6, delta=0.05)
        find("#reset").click()
        self.assertEqual(value("orbit"), home)
        press("a", "+")
        self.assertGreater(value("orbit.yaw"), home["yaw"])
        self.assertLess(value("orbit.distance"), home["distance"])
        press("0")
        self.assertEqual(value("orbit"), home)

    def test_arrows_step_wherever_the_focus_is(self):
        show("clean")
        find("#play").click()
        press(Keys.RIGHT)
        frame = value("state.frame")
        press(Keys.RIGHT)
        at_frame(frame + 1)
        Select(find("#joint")).select_by_visible_text("RKnee")
        find("#joint").send_keys(Keys.RIGHT)
        at_frame(frame + 2)
        self.assertEqual(value("byId('joint').value"), "RKnee")

    def test_the_frame_and_the_address_follow_each_other(self):
        show("clean", "#20")
        at_frame(20)
        browser.get(browser.current_url.replace("#20", "#57"))
        at_frame(57)
        press(Keys.LEFT)
        until(lambda: browser.current_url.endswith("#56"))

    def test_a_camera_view_is_enlarged_and_put_back(self):
        show("clean")
        figure = find("figure")
        width = figure.size["width"]
        figure.click()
        until(lambda: value("panels[0].canvas.width") > 3 * width)
        press(Keys.ESCAPE)
        until(lambda: figure.size["width"] == width)


@unittest.skipIf(BROWSER == "firefox", "only Chromium emulates a touch screen")
class Phone(unittest.TestCase):
    def setUp(self):
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True})
        browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
        show("clean", "#10")

    def tearDown(self):
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
        browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})

    def touch(self, name, *moves):
        """A finger per move, which is from and to an offset from the element's middle."""
        box = value(f"byId('{name}').getBoundingClientRect()")
        for step in range(9):
            fingers = [{"id": finger,
                        "x": box["x"] + box["width"] / 2 + a[0] + (b[0] - a[0]) * step / 8,
                        "y": box["y"] + box["height"] / 2 + a[1] + (b[1] - a[1]) * step / 8}
                       for finger, (a, b) in enumerate(moves)]
            browser.execute_cdp_cmd("Input.dispatchTouchEvent", {
                "type": "touchMove" if step else "touchStart", "touchPoints": fingers})
            time.sleep(0.02)
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def test_the_controls_are_beside_the_view(self):
        self.assertLess(value("byId('timeline').getBoundingClientRect().bottom"), 800)
        self.assertLessEqual(value("document.documentElement.scrollWidth"), 390)

    def test_a_swipe_scrolls_the_page_and_changes_nothing(self):
        for name in ("space", "timeline"):
            show("clean", "#10")
            before = value("[state.frame, orbit]")
            self.touch(name, ((0, 0), (3, -120)))
            until(lambda: value("scrollY") > 50)
            self.assertEqual(value("[state.frame, orbit]"), before)

    def test_fingers_scrub_and_pinch(self):
        self.touch("timeline", ((0, 0), (100, 2)))
        self.assertGreater(value("state.frame"), 150)
        distance = value("orbit.distance")
        self.touch("space", ((-30, -20), (-90, -60)), ((30, 20), (90, 60)))
        self.assertLess(value("orbit.distance"), distance / 2)


unittest.main(argv=sys.argv[:1])
