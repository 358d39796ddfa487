"""How an alert travels: TLS, logins, and receivers that are down."""

import signal
import ssl
import subprocess
from pathlib import Path
from typing import Any

import pytest
from aiosmtpd.smtp import AuthResult

from tests.harness.project import Project
from tests.serve.receivers import Mailbox, Webhook, text_of
from tests.serve.server import Server, eventually


def failing_job(project: Project, notify: str, mail: str = "", name: str = "load") -> None:
    project.write(f"""
        feeds: {{item: {{files: absent.csv, settle: 0s}}}}
        jobs: {{{name}: {{notify: "{notify}"}}}}
        {mail and f"mail: {{from: etl@example.com, {mail}}}"}
    """)


@pytest.fixture
def tls(project: Project) -> ssl.SSLContext:
    """For a server whose certificate is the project's `ca.pem`."""
    certificate, key = project.folder / "ca.pem", project.folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail"
    files: list[str | Path] = ["-out", certificate, "-keyout", key]
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    return context


def authenticate(*arguments: Any) -> AuthResult:
    login = arguments[-1]
    return AuthResult(success=(login.login, login.password) == (b"etl", b"s3@cret"), handled=False)


@pytest.mark.filterwarnings("ignore:Requiring AUTH")  # aiosmtpd overlooks TLS from the first byte.
@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_mail_with_tls_and_a_login(
    project: Project, server: Server, tls: ssl.SSLContext, scheme: str
) -> None:
    mailbox = Mailbox()
    url = f"{scheme}://etl:s3%40cret@127.0.0.1:{mailbox.port}"
    failing_job(project, "mailto:ops@example.com", f'url: "{url}", ca_file: ca.pem', "Größe")
    options: dict[str, Any] = {"tls_context": tls, "require_starttls": True}
    if scheme == "smtps":
        options = {"ssl_context": tls, "auth_require_tls": False}
    with mailbox.open(authenticator=authenticate, auth_required=True, **options):
        server.start().order("/run?name=Gr%C3%B6%C3%9Fe")
        server.expect("alerted")
    [mail] = mailbox.mails
    assert mail["Subject"] == "tidemark, project: Größe failed at item"
    assert text_of(mail).startswith("Größe failed at item.")
    assert mail["Date"].datetime and not mail.defects


@pytest.mark.parametrize(
    ("password", "trust", "problem"),
    [("s3%40cret", "", "certificate"), ("s3cret", ", ca_file: ca.pem", "Login denied")],
)
def test_mail_that_is_refused_shows_no_password(
    project: Project, server: Server, tls: ssl.SSLContext, password: str, trust: str, problem: str
) -> None:
    mailbox = Mailbox()
    url = f"smtp://etl:{password}@127.0.0.1:{mailbox.port}"
    failing_job(project, "mailto:ops@example.com", f'url: "{url}"{trust}')
    with mailbox.open(tls_context=tls, authenticator=authenticate, auth_required=True):
        server.start().order("/run?name=load")
        assert problem in server.expect("undelivered")["message"]
    assert mailbox.mails == []
    assert "cret" not in str(server.log) + server.get("/")


def test_alerts_wait_in_order_for_a_receiver_that_is_down(
    project: Project, server: Server, webhook: Webhook
) -> None:
    failing_job(project, "${WEBHOOK}")
    webhook.refusals = 2
    server.start().order("/run?name=load")
    assert "status 503" in server.expect("undelivered")["message"]
    (project.folder / "absent.csv").write_text("id\n1\n")
    server.order("/run?name=load")
    server.expect("alerted")
    server.expect("alerted")
    assert webhook.events() == ["failed", "recovered"]
    assert "secret-path" not in str(server.log)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_an_alert_outlives_the_server(
    project: Project, server: Server, webhook: Webhook, how: signal.Signals
) -> None:
    failing_job(project, "${WEBHOOK}")
    webhook.refusals = 1000
    server.start().order("/run?name=load")
    server.expect("undelivered")
    server.stop(how)
    [kept] = project.folder.glob(".tidemark/outbox/*")
    assert "secret-path" not in kept.read_text()
    webhook.refusals = 0
    server.start()  # It may deliver before it listens.
    eventually(lambda: not kept.exists())
    assert webhook.events() == ["failed"]


def test_a_waiting_alert_follows_an_edit(
    project: Project, server: Server, webhook: Webhook
) -> None:
    mailbox = Mailbox()
    webhook.refusals = 1000
    url = f'url: "smtp://127.0.0.1:{mailbox.port}"'
    failing_job(project, "mailto:ops@example.com", url.replace("smtp:", "smtps:"))
    with mailbox.open():
        server.start().order("/run?name=load")
        server.expect("undelivered")
        failing_job(project, "mailto:ops@example.com", url)
        server.expect("alerted")
    assert len(mailbox.mails) == 1

    failing_job(project, "${WEBHOOK}", name="other")
    eventually(lambda: server.count("reloaded") == 2)
    server.order("/run?name=other")
    assert "webhook" in server.expect("undelivered")["message"]
    failing_job(project, "mailto:ops@example.com", url)
    eventually(lambda: "has left `notify`" in str(server.log))


def test_an_alert_that_cannot_be_kept_is_still_sent(
    project: Project, server: Server, webhook: Webhook
) -> None:
    failing_job(project, "${WEBHOOK}")
    server.start()
    (project.folder / ".tidemark/outbox").write_text("not a folder")
    server.order("/run?name=load")
    server.expect("unkept")
    server.expect("alerted")
