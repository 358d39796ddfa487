"""SQL Server and Oracle, against replies that the tests script. No real server answers here."""
