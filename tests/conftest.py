import json
import os
import shutil

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from support import SAMPLES

import eigenfaces
from eigenfaces.cli.main import main

settings.register_profile(
    "quick",
    max_examples=30,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EIGENFACES_MODEL", raising=False)


@pytest.fixture(scope="session")
def model():
    return eigenfaces.train(SAMPLES)


@pytest.fixture(scope="session")
def classic():
    return eigenfaces.train(SAMPLES, method="classic")


@pytest.fixture(params=["model", "classic"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def saved(model, tmp_path):
    """The default model, at the default path."""
    model.save(tmp_path / "model.eigenfaces")
    return tmp_path / "model.eigenfaces"


@pytest.fixture
def run():
    """Run a command in this process and check its exit code."""

    def invoke(*arguments, code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke


@pytest.fixture
def run_json(run):
    return lambda *arguments, code=0: json.loads(
        run(*arguments, "--format", "json", code=code).stdout
    )


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("needs chromium on PATH, or its path in $CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A tab that fails its test on any script error, and on any request to a server."""
    tab, faults = browser.new_page(), []
    tab.on("pageerror", faults.append)
    tab.on("request", lambda request: request.url.startswith("http") and faults.append(request))
    yield tab
    tab.close()
    assert not faults
