"""Sample values of PostgreSQL's types, as its literals."""

OWN_TYPES = """
    CREATE TYPE mood AS ENUM ('sad', 'très bien');
    CREATE DOMAIN price AS numeric(6,2);
    CREATE DOMAIN low_price AS price CHECK (VALUE < 100);
    CREATE DOMAIN scores AS integer[];
    CREATE TYPE pair AS (number integer, label text);
"""

# Each type with a counterpart: the warehouse's type, and each literal with the warehouse's text.
NATIVE: dict[str, tuple[str, dict[str, str]]] = {
    "boolean": ("BOOLEAN", {"t": "true", "f": "false"}),
    "smallint": ("SMALLINT", {"-32768": "-32768", "32767": "32767"}),
    "integer": ("INTEGER", {"-2147483648": "-2147483648"}),
    "bigint": ("BIGINT", {"9223372036854775807": "9223372036854775807"}),
    "real": ("FLOAT", {"0.1": "0.1", "NaN": "nan", "-Infinity": "-inf"}),
    "double precision": (
        "DOUBLE",
        {"0.30000000000000004": "0.30000000000000004", "5e-324": "5e-324", "NaN": "nan"},
    ),
    "numeric(10,2)": ("DECIMAL(10,2)", {"-0.05": "-0.05", "0": "0.00", "10000": "10000.00"}),
    "numeric(38,9)": (
        "DECIMAL(38,9)",
        {"9" * 29 + ".999999999": "9" * 29 + ".999999999", "1e-9": "0.000000001"},
    ),
    "text": ("VARCHAR", {"": "", "tab\t'quote' \\ 汉字 🌊": "tab\t'quote' \\ 汉字 🌊"}),
    "varchar(5)": ("VARCHAR", {"ab ": "ab "}),
    "char(4)": ("VARCHAR", {"ab": "ab  "}),
    "bytea": ("BLOB", {r"\x00ff41": r"\x00\xFFA", "": ""}),
    "uuid": (
        "UUID",
        {"f0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11": "f0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
    ),
    "json": ("JSON", {'{"b": 1,  "a": 1.50}': '{"b": 1,  "a": 1.50}'}),
    "jsonb": ("JSON", {'{"b":[1],"a":null}': '{"a": null, "b": [1]}'}),
    "date": (
        "DATE",
        {
            "1999-12-31": "1999-12-31",
            "0044-03-15 BC": "0044-03-15 (BC)",
            "infinity": "infinity",
            "-infinity": "-infinity",
        },
    ),
    "time": ("TIME", {"23:59:59.999999": "23:59:59.999999", "24:00": "24:00:00"}),
    "timestamp": (
        "TIMESTAMP",
        {
            "1969-12-31 23:59:59.000001": "1969-12-31 23:59:59.000001",
            "infinity": "infinity",
            "-infinity": "-infinity",
        },
    ),
    "timestamptz": (
        "TIMESTAMP WITH TIME ZONE",
        {"2025-05-01 08:00:00.123456+08": "2025-05-01 00:00:00.123456+00", "infinity": "infinity"},
    ),
    "interval": (
        "INTERVAL",
        {"14 months -3 days 00:00:01.5": "1 year 2 months -3 days 00:00:01.5", "36 h": "36:00:00"},
    ),
    "mood": ("VARCHAR", {"très bien": "très bien"}),
    "low_price": ("DECIMAL(6,2)", {"9.5": "9.50"}),
    "integer[]": ("INTEGER[]", {"{1,NULL,3}": "[1, NULL, 3]", "{}": "[]"}),
    "text[]": ("VARCHAR[]", {'{a,"b c",NULL,"NULL"}': "[a, b c, NULL, 'NULL']"}),
    "date[]": ("DATE[]", {"{2025-05-01}": "[2025-05-01]"}),
    "numeric(4,1)[]": ("DECIMAL(4,1)[]", {"{1.5,2}": "[1.5, 2.0]"}),
    "mood[]": ("VARCHAR[]", {"{sad}": "[sad]"}),
    "price[]": ("DECIMAL(6,2)[]", {"{1}": "[1.00]"}),
    "scores": ("INTEGER[]", {"{7}": "[7]"}),
}

# The other types, and values that strain a counterpart. What arrives must read back as the same.
OTHER: dict[str, list[str]] = {
    "numeric": ["1.5", "-12345678901234567890.123456789", "0.00000001"],
    "numeric(60,30)": ["1" * 30 + "." + "2" * 30],
    "numeric(3,-2)": ["12300"],
    "numeric(2,5)": ["0.00012"],
    "numeric(7,3)": ["NaN", "1.5"],
    "decimal": ["Infinity", "1e100", "1e-50"],
    "interval day to second": ["200000 days 5000000:00:00.000001"],
    "bigint[]": ["{{1,2},{3,4}}"],
    "smallint[]": ["[0:1]={5,6}"],
    "pair": ['(1,"a b")', "(,)"],
    '"char"': ["x"],
    "aclitem": ["postgres=r/postgres"],
    "bit(3)": ["101"],
    "varbit": ["", "1000000001"],
    "box": ["(1,1),(0,0)"],
    "cid": ["7"],
    "cidr": ["192.0.2.0/24"],
    "circle": ["<(1,2),3>"],
    "datemultirange": ["{[2025-01-01,2025-02-01)}"],
    "daterange": ["[2025-01-01,)", "empty"],
    "inet": ["192.0.2.1", "2001:db8::1/64"],
    "int2vector": ["1 2"],
    "int4multirange": ["{[1,3),[5,7)}"],
    "int4range": ["[1,3)"],
    "int8multirange": ["{}"],
    "int8range": ["(,5000000000]"],
    "jsonpath": ["$.a[*]"],
    "line": ["{1,2,3}"],
    "lseg": ["[(0,0),(1,1)]"],
    "macaddr": ["00:00:5e:00:53:01"],
    "macaddr8": ["00:00:5e:ef:10:00:00:01"],
    "money": ["-1234.56"],
    "name": ["a name"],
    "nummultirange": ["{[1.5,2.5]}"],
    "numrange": ["[1.5,2.5]"],
    "oid": ["4294967295"],
    "oidvector": ["1 2"],
    "path": ["[(0,0),(1,1)]"],
    "pg_lsn": ["16/B374D848"],
    "pg_snapshot": ["10:20:12"],
    "point": ["(0.1,0.30000000000000004)"],
    "polygon": ["((0,0),(1,1),(1,0))"],
    "refcursor": ["cursor"],
    "regclass": ["pg_class"],
    "regcollation": ['"C"'],
    "regconfig": ["english"],
    "regdictionary": ["simple"],
    "regnamespace": ["public"],
    "regoper": ["||/"],
    "regoperator": ["+(integer,integer)"],
    "regproc": ["now"],
    "regprocedure": ["abs(integer)"],
    "regrole": ["postgres"],
    "regtype": ["integer"],
    "tid": ["(0,1)"],
    "timetz": ["12:00:00.5+05:30"],
    "tsmultirange": ["{[2025-01-01,2025-01-02)}"],
    "tsquery": ["cat & !dog"],
    "tsrange": ["[2025-01-01,2025-01-02)"],
    "tstzmultirange": ["{[2025-01-01 00:00+08,)}"],
    "tstzrange": ["[2025-01-01 00:00+08,)"],
    "tsvector": ["cat:1 dog:2A"],
    "txid_snapshot": ["10:20:12"],
    "xid": ["4294967295"],
    "xid8": ["18446744073709551615"],
    "xml": ["<a b='c'>d</a>"],
}

# Types of the server's own structures, for which it accepts no literal.
INTERNAL = [
    "gtsvector",
    "pg_brin_bloom_summary",
    "pg_brin_minmax_multi_summary",
    "pg_dependencies",
    "pg_mcv_list",
    "pg_ndistinct",
    "pg_node_tree",
]
