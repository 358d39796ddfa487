"""The page, in Chromium."""

from collections.abc import Iterator

import pytest
from playwright.sync_api import Page, expect

from tests.harness.project import PATIENCE_SECONDS, Project
from tests.serve.server import TOKEN, Server
from tests.serve.showcase import CHROMIUM, browser_page, build

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed"),
]
expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture
def page(project: Project, server: Server) -> Iterator[Page]:
    """The overview. Whatever the test does, the page must fetch nothing from elsewhere."""
    build(project)
    server.set_clock("2025-03-08 12:01")
    server.start().settle()
    requested: list[str] = []
    complaints: list[str] = []
    with browser_page() as opened:
        opened.on("request", lambda request: requested.append(request.url))
        opened.on("pageerror", lambda error: complaints.append(error.message))
        opened.on("console", lambda message: complaints.append(f"{message.type}: {message.text}"))
        opened.goto(server.url)
        yield opened
    harmless = ("verbose:", "error: Failed to load resource")
    assert [url for url in requested if not url.startswith(server.url + "/")] == []
    assert [text for text in complaints if not text.startswith(harmless)] == []


def sign_in(page: Page, token: str = TOKEN) -> None:
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Sign in").click()


def test_the_flow_runs_from_left_to_right(page: Page) -> None:
    expect(page.locator("h1")).to_have_text("Loaded, except for 1 rejected row")
    boxes = {
        box.locator(".name").text_content(): box.bounding_box()
        for box in page.locator(".box").all()
    }
    corners = {name: (box["x"], box["y"]) for name, box in boxes.items() if box}
    assert len(set(corners.values())) == 12
    path = ["shop", "customer", "customer_dim", "sales_fact", "sales_by_city", "city_report"]
    assert sorted(reversed(path), key=lambda name: corners[name][0]) == path
    assert page.locator(".edge").count() == 12
    expect(page.locator("#runs figure").first.locator("rect")).to_have_count(3)
    expect(page.locator(".job", has_text="nightly")).to_contain_text("Sun 9 Mar, 04:00")

    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_failure_shows_without_a_reload(project: Project, server: Server, page: Page) -> None:
    lamp = "getComputedStyle(document.querySelector('.box[href$=customer] circle')).fill"
    before = page.evaluate(lamp)
    (project.folder / "shop.db").unlink()
    server.set_clock("2025-03-08 12:15")
    expect(page.locator("h1")).to_have_text("Failed: customer, product, sales_order")
    assert page.evaluate(lamp) != before
    expect(page.locator("#causes")).to_contain_text("customer, product, sales_order: cannot open")
    expect(page.locator("#steps .failed.sequel").first).to_contain_text("shop.db")
    server.stop()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")


def test_buttons_ask_for_the_token_and_then_work(
    project: Project, server: Server, page: Page
) -> None:
    job = page.locator(".job", has_text="nightly")
    job.get_by_role("button", name="Pause").click()
    sign_in(page, "wrong")
    expect(page.locator(".notice:visible")).to_have_text("That is not the token.")
    sign_in(page)
    job.get_by_role("button", name="Pause").click()
    expect(job.locator(".pill")).to_have_text("paused")
    server.settle()
    project.command("run", "nightly").expect(0, "nightly is paused")
    job.get_by_role("button", name="Resume").click()
    job.get_by_role("button", name="Run now").click()
    expect(page.locator("#runs tbody tr").first).to_contain_text("run nightly")

    page.locator(".box", has_text="sales_fact").click()
    page.get_by_role("button", name="Pause").click()
    expect(page.locator(".facts .pill")).to_have_text("paused")


def test_history_and_rejects(page: Page) -> None:
    page.locator(".box", has_text="customer_dim").click()
    page.get_by_label("customer_number").fill("1")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".timeline li")).to_have_count(2)
    expect(page.locator(".timeline .current .changed dd")).to_have_text("Leeds → York")

    page.get_by_role("link", name="tidemark").click()
    page.locator("#steps a.rejects").click()
    expect(page.locator("#rejects code")).to_have_text("2,<b>ask</b>")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    assert '"2,<b>ask</b>"' in download.value.path().read_text()
