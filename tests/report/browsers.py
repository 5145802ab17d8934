"""Starts real browsers, and works a report in one as a reader does."""

import html
import os
import shutil
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

PROGRAMS = {"chromium": (["chromium"], "chromedriver"), "firefox": (["firefox-esr", "firefox"], "geckodriver")}


def programs_of(browser: str) -> tuple[str, str] | None:
    """The browser and its driver, if both are installed."""
    names, driver_name = PROGRAMS[browser]
    program = next((path for name in names if (path := shutil.which(name))), None)
    driver = shutil.which(driver_name) or shutil.which(driver_name, path=os.environ.get("GECKODRIVER_PATH"))
    return (program, driver) if program and driver else None


def start(browser: str, downloads: Path, is_dark_phone: bool) -> Any:
    """A headless browser that resolves no host names, since the tests open only local files."""
    programs = programs_of(browser)
    assert programs
    if browser == "chromium":
        options = webdriver.ChromeOptions()
        options.binary_location = programs[0]
        for flag in ("headless", "disable-gpu", "disable-quic", "disable-background-networking", "disable-sync",
                     "disable-component-update", "disable-smooth-scrolling", "host-resolver-rules=MAP * ~NOTFOUND"):
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # it does not start as root otherwise
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        if is_dark_phone:
            options.add_argument("--blink-settings=preferredColorScheme=0")
            options.add_experimental_option("mobileEmulation", {"deviceMetrics": {"width": 400, "height": 800}})
        driver = webdriver.Chrome(options=options, service=webdriver.chrome.service.Service(programs[1]))
    else:
        options = webdriver.FirefoxOptions()
        options.binary_location = programs[0]
        options.add_argument("--headless")
        for name, value in {"network.dns.disabled": True, "general.smoothScroll": False, "fission.autostart": False,
                            "browser.download.folderList": 2, "browser.download.dir": str(downloads),
                            "browser.download.alwaysOpenPanel": False, "dom.ipc.processPrelaunch.enabled": False,
                            "layout.css.prefers-color-scheme.content-override": 0 if is_dark_phone else 1}.items():
            options.set_preference(name, value)
        service = webdriver.firefox.service.Service(programs[1], log_path=os.devnull)
        driver = webdriver.Firefox(options=options, service=service)
    driver.set_window_size(400 if is_dark_phone else 1280, 900)
    return driver


class Reader:
    """Sends the browser real clicks, taps and keys, and reads what it then shows."""

    def __init__(self, driver: Any, downloads: Path, is_phone: bool) -> None:
        self.driver = driver
        self.downloads = downloads
        self.is_phone = is_phone

    def open(self, address: str) -> None:
        self.driver.get("about:blank")  # or a change after the # would not load the page afresh
        if self.is_phone and self.driver.name == "firefox":  # its window is at least 500 pixels wide
            frame = self.downloads / "frame.html"
            frame.write_text(f'<iframe src="{html.escape(address)}" style="border: 0; width: 400px; height: 700px">')
            self.driver.get(frame.as_uri())
            self.driver.switch_to.frame(0)
        else:
            self.driver.get(address)
        assert self.text("#output"), "the page's script has not run"
        self.driver.execute_script("window.errors = []; addEventListener('error', e => errors.push(e.message))")

    @property
    def address(self) -> str:
        return str(self.driver.execute_script("return location.href"))

    def find(self, selector: str) -> Any:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector: str, expression: str = "e.textContent") -> list[Any]:
        """The value of a JavaScript expression in `e`, for each element that matches."""
        return list(self.driver.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector))

    def text(self, selector: str) -> str:
        return "\n".join(self.each(selector))

    def numbers(self, name: str) -> list[list[int]]:
        """The lists of numbers that the drawn shapes have as their attribute data-NAME."""
        return self.each(f"[data-{name}]", f"e.dataset.{name}.split(',').map(Number)")

    def wait(self, condition: Any) -> None:
        WebDriverWait(self.driver, 30, poll_frequency=0.05).until(lambda _: condition())

    def click(self, selector: str, by: str = "mouse", across: float = 0.5) -> None:
        """At that share of the element's width. `by` may also be "touch"."""
        x, y = self.driver.execute_script("""
            arguments[0].scrollIntoView({block: 'center'});
            const {x, y, width, height} = arguments[0].getBoundingClientRect();
            return [x + width * arguments[1], y + height / 2]""", self.find(selector), across)
        actions = ActionBuilder(self.driver, mouse=PointerInput(by, by), duration=0)
        actions.pointer_action.move_to_location(round(x), round(y)).pointer_down().pointer_up()
        actions.perform()

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def select(self, key: str, text: str) -> None:
        Select(self.find(f'select[name="{key}"]')).select_by_visible_text(text)

    def slide(self, key: str, position: int) -> None:
        self.find(f'input[name="{key}"]').send_keys(webdriver.Keys.HOME + webdriver.Keys.RIGHT * position)

    def faults(self) -> list[str]:
        """Errors of the script, requests, broken numbers, text that is cut off, and a page wider than its window."""
        return list(self.driver.execute_script(r"""
            const faults = [...errors, ...performance.getEntriesByType('resource').map(entry => entry.name)];
            const {scrollWidth, clientWidth} = document.documentElement;
            if (scrollWidth > clientWidth) faults.push(`the page is ${scrollWidth} wide`);
            for (const svg of document.querySelectorAll('svg')) {
              if (/NaN|undefined|Infinity/.test(svg.outerHTML)) faults.push(`${svg.parentNode.id} is broken`);
              const frame = svg.getBoundingClientRect();
              for (const text of svg.querySelectorAll('text')) {
                const {left, right} = text.getBoundingClientRect();
                if (left < frame.left - 2 || right > frame.right + 2) faults.push(`cut off: ${text.textContent}`);
              }
            }
            return faults"""))
