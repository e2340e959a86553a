"""The page, in a real browser."""

import os

import pytest

import hussar

pytestmark = pytest.mark.everywhere
FLAGS = """headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update
    disable-sync"""
AWKWARD = """        y[i] = größe * x[i]  # </script><img src=x onerror="document.title='no'"> &amp; <!-- 日本 😀"""


def kernel(größe, x, y):
    for i in range(len(x)):
        y[i] = größe * x[i]  # </script><img src=x onerror="document.title='no'"> &amp; <!-- 日本 😀
    if größe < 0:
        raise ValueError("</pre><b id='no'>")


@pytest.fixture(scope="module")
def browser(tool, tmp_path_factory):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = tool("chromium")
    root = ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    for flag in [*FLAGS.split(), *root, "window-size=1500,800", f"user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(tool("chromedriver"))) as driver:
        yield driver


@pytest.fixture(scope="module")
def explanation():
    return hussar.jit(kernel).explain("(f8, f8[::1], f8[::1])", target="amd64:v3", times=True)


@pytest.fixture(params=["file", "notebook"])
def page(request, browser, explanation, tmp_path):
    framed = request.param == "notebook"
    (path := tmp_path / "page.html").write_text(explanation._repr_html_() if framed else explanation.html(), "utf-8")
    browser.get(path.as_uri())
    if framed:
        browser.switch_to.frame(0)
    yield browser
    assert browser.get_log("browser") == []


def find(page, selector, column=None):
    return page.find_elements("css selector", f'[data-name="{column}"] {selector}' if column else selector)


def texts(page, selector, column):
    script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
    return page.execute_script(script, f'[data-name="{column}"] {selector}')


def test_source_stays_text(page):
    assert AWKWARD in texts(page, "pre", "source")
    assert any("</pre><b id='no'>" in text for text in texts(page, "li", "source"))
    assert not find(page, "img, #no") and len(find(page, "script")) == 1


def test_a_line_and_a_value_are_marked_in_every_column(page):
    find(page, "pre", "source")[2].click()
    for column in ("translate", "vectorise", "optimised"):
        assert any("fmul" in text for text in texts(page, ".row.marked", column))
        assert not any("ValueError" in text for text in texts(page, ".row.marked", column))
    assert any("vmulpd" in text for text in texts(page, ".row.marked", "assembly"))

    row = next(n for n, text in enumerate(texts(page, ".row", "optimised")) if "f64x4 = fmul" in text)
    value = find(page, ".row", "optimised")[row].find_element("css selector", "var")
    value.click()
    assert texts(page, ".row.marked pre", "source") == [AWKWARD]
    assert texts(page, "var.marked", "vectorise") == [value.text] * 2  # where it is made, and where it is stored
    (instruction,) = texts(page, ".row:has(var.marked)", "assembly")
    assert "vmulpd" in instruction


def test_columns_open_and_close(page):
    (pane,), (button,), (every,) = find(page, ".rows", "vectorise"), find(page, "[name=vectorise]"), find(page, ".all")
    shown = []
    for control in (button, button, every, every):
        control.click()
        shown.append(pane.is_displayed())
    assert shown == [True, False, True, False] and find(page, ".rows", "assembly")[0].is_displayed()


def test_keys(page):
    from selenium.webdriver import Keys

    def press(*keys):
        for key in keys:
            page.switch_to.active_element.send_keys(key)

    find(page, ".rows", "source")[0].send_keys(Keys.HOME)
    press(Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.UP)
    assert texts(page, ".current pre", "source") == [AWKWARD]
    press(Keys.RIGHT, Keys.ENTER)
    assert page.switch_to.active_element.get_attribute("aria-label") == "optimised"
    assert texts(page, ".current var.marked", "optimised")
    press(Keys.ESCAPE)
    assert not find(page, ".marked, .current")


def test_dark_theme(browser, explanation, tmp_path):
    (path := tmp_path / "page.html").write_text(explanation.html())
    browser.get(path.as_uri())
    reds = []
    for theme in ("dark", "light"):
        features = [{"name": "prefers-color-scheme", "value": theme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        reds.append(int(find(browser, "body")[0].value_of_css_property("background-color")[5:].split(",")[0]))
    assert reds[0] < 64 < 192 < reds[1]
