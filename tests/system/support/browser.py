"""Headless Chromium, which reaches nothing but loopback."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.common.by import By

from support.host import wait_until

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1280,900""".split()


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        super().__init__(options, webdriver.ChromeService(shutil.which("chromedriver")))

    def find(self, selector, text=""):
        """Waits for an element that matches and holds the text."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .find((element) => element.textContent.includes(arguments[1]))"""
        return wait_until(
            lambda: self.execute_script(script, selector, text), f"{selector} with {text!r}"
        )

    def all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def press(self, selector, text):
        """Clicks in one step, so that a refresh cannot come between finding and clicking."""
        script = """const found = [...document.querySelectorAll(arguments[0])]
            .find((element) => element.textContent.includes(arguments[1]));
            found?.click();
            return Boolean(found)"""
        wait_until(lambda: self.execute_script(script, selector, text), f"{selector} with {text!r}")

    def complaints(self):
        return [entry["message"] for entry in self.get_log("browser")]
