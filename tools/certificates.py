"""TLS certificates for the throw-away servers."""

import subprocess
from pathlib import Path

from tools.daemon import LOOPBACK
from tools.postgres_server import program


def new_certificate(folder: Path, name: str = "server", address: str = LOOPBACK) -> Path:
    """Writes the self-signed NAME.pem for that IP address, and NAME.key beside it."""
    certificate = folder / f"{name}.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
    subject = ["-subj", f"/CN={address}", "-addext", f"subjectAltName=IP:{address}"]
    files = ["-out", str(certificate), "-keyout", str(certificate.with_suffix(".key"))]
    subprocess.run(
        [program("openssl"), "req", "-x509", *key, *subject, *files],
        check=True,
        capture_output=True,
    )
    return certificate
