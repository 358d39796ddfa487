"""Source URLs that reach the test servers through Debian's ODBC drivers.

The drivers are named by path, because the toolchain's unixODBC does not read /etc/odbcinst.ini.
"""

from urllib.parse import urlsplit

from tools.packages import debian_file


def through_odbc(url: str) -> str:
    """The `odbc:` form of a postgresql://, mysql:// or sqlite: URL."""
    parts = urlsplit(url)
    if parts.scheme == "sqlite":
        return _url("libsqlite3odbc.so", Database=parts.path, BigInt=1, NoCreat=1)
    driver = {"postgresql": "psqlodbcw.so", "mysql": "libmaodbc.so"}[parts.scheme]
    login = {"UID": parts.username, "PWD": parts.password or ""}
    return _url(driver, Server=parts.hostname, Port=parts.port, Database=parts.path[1:], **login)


def _url(driver: str, **attributes: object) -> str:
    attributes = {"Driver": debian_file(f"lib/*/odbc/{driver}"), **attributes}
    return "odbc:" + ";".join(f"{name}={value}" for name, value in attributes.items())
