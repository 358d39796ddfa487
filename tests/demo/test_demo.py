"""What the demo says must be what its warehouse holds, and its suggestions must work."""

import subprocess
import sys

import pytest

from tests.harness.project import REPOSITORY, Project


def run_demo(project: Project) -> str:
    """Everything that the viewer sees, in order."""
    demo = subprocess.run(
        [sys.executable, "-m", "demo", "--folder", project.folder],
        cwd=REPOSITORY,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert demo.returncode == 0, demo.stdout
    return demo.stdout


@pytest.fixture
def screen(project: Project) -> str:
    return run_demo(project)


def values(project: Project, sql: str) -> list[tuple[object, ...]]:
    return [tuple(row.values()) for row in project.query(sql)]


def versions(project: Project, customer: int) -> list[tuple[str, str]]:
    rows = project.rows("history", "customer_dim", str(customer))
    return [(row["name"], row["city"]) for row in rows]


@pytest.mark.usefixtures("screen")
def test_the_warehouse_ends_as_the_story_says(project: Project) -> None:
    assert versions(project, 1) == [("Lantern Cafe", "Leeds"), ("Lantern Cafe", "York")]
    assert versions(project, 2) == [("Blue Door & Co", "Leeds")]
    assert versions(project, 3) == [("Old Mill Hotel", "Bath"), ("Old Mill Hotel", "Wells")]
    assert values(
        project,
        "SELECT order_number, city FROM sales_fact JOIN customer_dim USING (customer_sk) "
        "ORDER BY order_number",
    ) == [
        (101, "Leeds"),
        (102, "Leeds"),
        (103, "Bath"),
        (104, "York"),
        (105, "Wells"),
        (106, "Leeds"),
    ]
    assert values(project, "SELECT city, orders, amount FROM sales_by_city ORDER BY city") == [
        ("Bath", 1, 45.5),
        ("Leeds", 3, 260),
        ("Wells", 1, 300),
        ("York", 1, 200),
    ]


def test_the_screen_shows_the_totals_before_and_after_the_repair(screen: str) -> None:
    before, after = screen.split("Friday 7 March")
    assert "345.50" in before
    assert "345.50" not in after
    assert "260.00" in after


def test_the_screen_fits_100_columns(screen: str) -> None:
    story, _paths_of_any_length = screen.split("Your turn")
    assert [line for line in story.splitlines() if len(line) > 100] == []


@pytest.mark.usefixtures("screen")
def test_the_suggested_edit_gives_the_renamed_customer_its_past(project: Project) -> None:
    text = (project.folder / "tidemark.yml").read_text()
    project.write(
        text.replace("history: [city]", "history: [city, name]").replace("overwrite: [name]", "")
    )
    project.command("run").expect(0)
    assert versions(project, 2) == [("Blue Door Bakery", "Leeds"), ("Blue Door & Co", "Leeds")]


@pytest.mark.usefixtures("screen")
def test_a_second_demo_starts_afresh(project: Project) -> None:
    run_demo(project)
    assert values(project, "SELECT count(*) FROM tidemark.runs WHERE command = 'run'") == [(3,)]
