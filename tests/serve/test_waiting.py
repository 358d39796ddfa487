"""The weekly file: looked for from 04:00 on Tuesdays in Chicago, and missed at 08:00."""

import os
import signal
from collections.abc import Iterator

import pytest

from tests.harness.project import Project
from tests.serve.receivers import Mailbox, text_of
from tests.serve.server import Server, eventually


@pytest.fixture
def mailbox(project: Project, server: Server) -> Iterator[Mailbox]:
    mailbox = Mailbox()
    project.write(f"""
        feeds:
          product_file: {{files: product1.dat, key: id, settle: 0s}}
        dimensions:
          product_dim: {{from: product_file, history: [name]}}
        mail: {{url: "smtp://127.0.0.1:{mailbox.port}", from: etl@example.com}}
        jobs:
          weekly_products:
            run: [product_dim]
            schedule: FREQ=WEEKLY;BYDAY=TUE;BYHOUR=4;BYMINUTE=0;BYSECOND=0
            timezone: US/Central
            wait_for: {{feed: product_file, every: 5m, until: "08:00"}}
            notify: ["mailto:ops@example.com"]
    """)
    server.set_clock("2025-03-04 03:59-06:00")
    with mailbox.open():
        server.start().settle()
        yield mailbox


def deliver(project: Project, name: str) -> None:
    (project.folder / "product1.dat").write_text(f"id,name\n1,{name}\n")


def names(project: Project) -> list[tuple[str]]:
    return project.tuples(
        "SELECT name FROM product_dim WHERE version > 0 AND id = '1' ORDER BY version"
    )


def test_three_tuesdays(project: Project, server: Server, mailbox: Mailbox) -> None:
    assert server.count("waiting") == 0
    server.set_clock("2025-03-04 04:00-06:00")
    assert "again at 2025-03-04 04:05:00-06:00" in server.expect("waiting")["message"]
    server.set_clock("2025-03-04 04:05:20-06:00")
    assert "again at 2025-03-04 04:10:00-06:00" in server.expect("waiting")["message"]
    deliver(project, "bolt")
    server.settle()
    assert server.count("done") == 0
    server.set_clock("2025-03-04 04:10-06:00")
    server.expect("done")
    assert names(project) == [("bolt",)]

    # The clocks have changed since, and last week's file is still there.
    server.set_clock("2025-03-11 07:59-05:00")
    assert "again at 2025-03-11 08:00:00-05:00" in server.expect("waiting")["message"]
    assert mailbox.mails == []
    server.set_clock("2025-03-11 08:00-05:00")
    [mail] = eventually(lambda: mailbox.mails)
    assert mailbox.recipients == ["ops@example.com"]
    assert mail["From"] == "etl@example.com"
    assert "weekly_products missed its deadline: no new product1.dat" in mail["Subject"]
    assert "by 2025-03-11 08:00:00-05:00" in text_of(mail)
    assert "tidemark run weekly_products" in text_of(mail)
    assert server.metrics()['tidemark_job_failed{name="weekly_products"}'] == 1

    deliver(project, "screw")
    server.set_clock("2025-03-18 04:00-05:00")
    server.expect("done")
    server.expect("alerted")
    assert names(project) == [("bolt",), ("screw",)]
    assert [mail["Subject"].split()[-1] for mail in mailbox.mails] == ["product1.dat", "recovered"]


def test_each_week_without_the_file_is_told(server: Server, mailbox: Mailbox) -> None:
    for deadline in ["2025-03-04 08:00-06:00", "2025-03-11 08:00-05:00"]:
        server.set_clock(deadline)
        server.expect("alerted")
        assert deadline[:10] in text_of(mailbox.mails[-1])


def test_a_restart_resumes_the_wait(project: Project, server: Server, mailbox: Mailbox) -> None:
    server.set_clock("2025-03-04 04:00-06:00")
    server.expect("waiting")
    server.stop(signal.SIGKILL)
    server.set_clock("2025-03-04 06:02-06:00")
    assert "again at 2025-03-04 06:05:00-06:00" in server.start().expect("waiting")["message"]
    deliver(project, "bolt")
    server.set_clock("2025-03-04 06:05-06:00")
    server.expect("done")
    server.settle()

    server.stop()
    server.set_clock("2025-03-04 09:00-06:00")
    server.start().settle()
    assert (server.count("done"), server.count("missed"), mailbox.mails) == (1, 0, [])


def test_a_deadline_that_passed_while_it_was_down(server: Server, mailbox: Mailbox) -> None:
    server.stop()
    server.set_clock("2025-03-26 12:00-05:00")
    server.start().expect("alerted")
    server.settle()
    [mail] = mailbox.mails
    assert "by 2025-03-25 08:00" in text_of(mail)


def test_a_file_that_another_run_loads_has_come(
    project: Project, server: Server, mailbox: Mailbox
) -> None:
    server.set_clock("2025-03-04 04:00-06:00")
    server.expect("waiting")
    deliver(project, "bolt")
    project.run("product_file")
    server.set_clock("2025-03-04 08:00-06:00")
    server.expect("done")
    assert (names(project), mailbox.mails) == ([("bolt",)], [])


def test_a_run_on_request_does_not_end_the_wait(
    project: Project, server: Server, mailbox: Mailbox
) -> None:
    deliver(project, "last week's")
    project.run()
    server.set_clock("2025-03-04 04:00-06:00")
    server.expect("waiting")
    server.order("/run?name=weekly_products")
    server.expect("done")
    server.set_clock("2025-03-04 08:00-06:00")
    server.expect("alerted")

    deliver(project, "late")
    server.order("/run?name=weekly_products")
    server.expect("alerted")
    assert "recovered" in mailbox.mails[-1]["Subject"]


def test_the_run_that_the_alert_advises_ends_the_incident(
    project: Project, server: Server, mailbox: Mailbox
) -> None:
    deliver(project, "last week's")
    project.run()
    server.set_clock("2025-03-04 08:00-06:00")
    server.expect("alerted")
    project.run("weekly_products")
    server.settle()
    assert server.metrics()['tidemark_job_failed{name="weekly_products"}'] == 1
    server.stop()

    deliver(project, "late")
    project.run("weekly_products")
    server.start().expect("alerted")
    assert "recovered" in mailbox.mails[-1]["Subject"]


def let_files_settle_for_an_hour(project: Project, server: Server) -> None:
    file = project.folder / "tidemark.yml"
    file.write_text(file.read_text().replace("settle: 0s", "settle: 1h"))
    server.expect("reloaded")


def test_a_file_that_settles_holds_up_nothing_and_may_outlast_the_deadline(
    project: Project, server: Server, mailbox: Mailbox
) -> None:
    let_files_settle_for_an_hour(project, server)
    deliver(project, "bolt")
    server.set_clock("2025-03-04 08:00-06:00")
    assert "may still be growing" in server.expect("waiting")["message"]
    server.settle()
    os.utime(project.folder / "product1.dat", (0, 0))
    server.set_clock("2025-03-04 09:01-06:00")
    server.expect("done")
    assert (names(project), mailbox.mails) == ([("bolt",)], [])


def test_a_file_that_keeps_growing_misses_the_deadline(
    project: Project, server: Server, mailbox: Mailbox
) -> None:
    let_files_settle_for_an_hour(project, server)
    for name, time, event in [
        ("b", "07:30", "waiting"),
        ("bo", "08:31", "waiting"),
        ("bol", "09:32", "missed"),
    ]:
        deliver(project, name)
        server.set_clock(f"2025-03-04 {time}-06:00")
        server.expect(event)


def test_a_file_from_the_future_has_come_once_it_stays_as_it_is(
    project: Project, server: Server, mailbox: Mailbox
) -> None:
    let_files_settle_for_an_hour(project, server)
    deliver(project, "bolt")
    os.utime(project.folder / "product1.dat", (2**32, 2**32))
    server.set_clock("2025-03-04 04:00-06:00")
    assert "again at 2025-03-04 05:00:01" in server.expect("waiting")["message"]
    server.set_clock("2025-03-04 05:00:01-06:00")
    server.expect("arrived")
