"""Sample values of the types of MySQL and MariaDB, as their literals."""

type Samples = dict[str, tuple[str, dict[str, str]]]

_TEXT = {"''": "", r"'tab\t''quote'' \\ 汉字 🌊 '": "tab\t'quote' \\ 汉字 🌊 "}
_BYTES = {"x'00ff41'": r"\x00\xFFA", "x''": ""}
_MANY_LABELS = ", ".join(f"'v{number}'" for number in range(300))
_MANY_MEMBERS = ", ".join(f"'m{number}'" for number in range(64))


def _same(*texts: str) -> dict[str, str]:
    return {f"'{text}'": text for text in texts}


# Each type: the warehouse's type, and each literal with the warehouse's text.
BOTH: Samples = {
    "boolean": ("SMALLINT", _same("0", "1", "2", "-128")),
    "tinyint unsigned": ("SMALLINT", _same("255")),
    "smallint": ("SMALLINT", _same("-32768", "32767")),
    "smallint unsigned": ("INTEGER", _same("65535")),
    "mediumint": ("INTEGER", _same("-8388608", "-1", "8388607")),
    "mediumint unsigned": ("INTEGER", _same("16777215")),
    "int": ("INTEGER", _same("-2147483648")),
    "int unsigned": ("BIGINT", _same("4294967295")),
    "int(5) zerofill": ("BIGINT", _same("42")),
    "bigint": ("BIGINT", _same("-9223372036854775808", "9223372036854775807")),
    "bigint unsigned": ("DECIMAL(20,0)", _same("18446744073709551615", "0")),
    "float": ("FLOAT", _same("0.1", "1.2345678", "16777216.0", "-3.4e+38")),
    "double": ("DOUBLE", _same("0.30000000000000004", "1e-300", "-1.7976931348623157e+308")),
    "decimal(10,2)": ("DECIMAL(10,2)", _same("-0.05", "0.00", "10000.00", "-99999999.99")),
    "decimal(9,0)": ("DECIMAL(9,0)", _same("-999999999")),
    "decimal(4,4)": ("DECIMAL(4,4)", {"-0.0001": "-.0001"}),
    "decimal(38,9)": ("DECIMAL(38,9)", _same("9" * 29 + ".999999999", "-0.000000001")),
    "decimal(65,30)": ("VARCHAR", _same("-" + "1" * 35 + "." + "2" * 30)),
    "char(4)": ("VARCHAR", {"'ab '": "ab", "''": ""}),
    "char(255)": ("VARCHAR", _same("🌊" * 255, "x")),
    "varchar(40)": ("VARCHAR", _TEXT),
    "varchar(300)": ("VARCHAR", _same("é" * 300)),
    "varchar(9) character set latin1": ("VARCHAR", _same("café €")),
    "varchar(9) character set gbk": ("VARCHAR", _same("汉字")),
    "varchar(9) character set utf16": ("VARCHAR", _same("a🌊")),
    "tinytext": ("VARCHAR", _TEXT),
    "text": ("VARCHAR", {r"'nul\0inside'": "nul\0inside"}),
    "mediumtext": ("VARCHAR", _same("long " * 20_000)),
    "longtext": ("VARCHAR", _TEXT),
    "binary(4)": ("BLOB", {"x'41'": r"A\x00\x00\x00", "x'41200020'": r"A \x00 "}),
    "varbinary(9)": ("BLOB", _BYTES),
    "tinyblob": ("BLOB", _BYTES),
    "blob": ("BLOB", _BYTES),
    "longblob": ("BLOB", _BYTES),
    "enum('sad', 'très bien', 'it''s, so')": (
        "VARCHAR",
        {"'très bien'": "très bien", "'it''s, so'": "it's, so"},
    ),
    f"enum({_MANY_LABELS})": ("VARCHAR", _same("v299")),
    "set('a', 'b', 'c')": ("VARCHAR", {"'c,a'": "a,c", "''": ""}),
    f"set({_MANY_MEMBERS})": ("VARCHAR", _same("m0,m63")),
    "year": ("SMALLINT", {"1901": "1901", "2155": "2155", "0": "0"}),
    "date": ("DATE", _same("1000-01-01", "9999-12-31")),
    "time": ("TIME", _same("00:00:00", "23:59:59")),
    "time(3)": ("TIME", _same("12:00:00.001")),
    "time(6)": ("TIME", _same("23:59:59.999999")),
    "datetime": ("TIMESTAMP", _same("1000-01-01 00:00:00", "9999-12-31 23:59:59")),
    "datetime(1)": ("TIMESTAMP", _same("1969-12-31 23:59:59.5")),
    "datetime(6)": ("TIMESTAMP", _same("2025-03-30 02:30:00.000001")),
    "timestamp": ("TIMESTAMP WITH TIME ZONE", {"'1970-01-01 00:00:01'": "1970-01-01 00:00:01+00"}),
    "timestamp(4)": (
        "TIMESTAMP WITH TIME ZONE",
        {"'2038-01-19 03:14:07.1234'": "2038-01-19 03:14:07.1234+00"},
    ),
}

# Values that turn their column into text, or whose counterpart's type is tidemark's to choose.
STRAINED: dict[str, dict[str, str]] = {
    "bit(1)": {"b'1'": "1", "b'0'": "0"},
    "bit(12)": {"b'100000000001'": "2049"},
    "bit(64)": {"x'ffffffffffffffff'": "18446744073709551615"},
    "time(2)": _same("-838:59:59.00", "-00:00:00.01", "24:00:01.50"),
    "date null": _same("0000-00-00", "2025-00-00", "2025-05-01"),
    "datetime(0)": _same("0000-00-00 00:00:00", "2025-05-01 09:30:00"),
    "point": {"point(0, 0)": r"\x00\x00\x00\x00\x01\x01" + r"\x00" * 19},
}

_JSON_DOCUMENTS = [
    '{"a": null, "b": [1, -70000, 5000000000, 18446744073709551615, 1.5, true, false]}',
    r'"quote \" tab \t 汉字"',
    "[]",
    "null",
    "1e100",
    "2.0",
    '{"long": "' + "x" * 70_000 + '", "after": {"k": [{}]}}',
]
_JSON = {"'" + text.replace("\\", "\\\\") + "'": text for text in _JSON_DOCUMENTS}

ONLY: dict[str, Samples] = {
    "mysql": {
        "json": ("JSON", _JSON),
        "json null": (
            "JSON",
            {
                "json_array(1.50, date '2025-05-01', timestamp '2025-05-01 09:30:00')": (
                    '[1.50, "2025-05-01", "2025-05-01 09:30:00.000000"]'
                )
            },
        ),
    },
    "mariadb": {
        "json": ("VARCHAR", _JSON),
        "inet6": ("VARCHAR", _same("2001:db8::1")),
        "uuid": ("VARCHAR", _same("f0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")),
    },
}

# A change of a row with such a value is found by comparing the table, not from the binlog.
UNLOGGED = ["json null", "inet6"]
