import pytest

import browser_driver


@pytest.fixture(scope="module")
def browser():
    if not browser_driver.CHROMIUM_PATH:
        pytest.skip("The browser tests need `chromium` on PATH.")
    with browser_driver.launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with browser_driver.LabServer(browser, tmp_path_factory.mktemp("lab")).run_server() as lab:
        yield lab
