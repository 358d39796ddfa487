# Everything that builds, lints and tests tidemark. `./dev` installs it.
name: tidemark
channels:
  - conda-forge
  - nodefaults
dependencies:
  # build
  - gxx_linux-64=15
  - cmake>=3.28
  - ninja
  - ccache
  - mold
  # libraries
  - libarrow=25
  - libparquet=25
  - libduckdb=1.5.1
  - libpq=18
  - libsqlite=3
  - mariadb-connector-c
  - unixodbc
  - libutf8proc
  - libcurl=8
  - libiconv
  - libxml2-devel
  - minizip=4
  - simdjson
  - xxhash
  - cli11=2
  - cpp-httplib
  - inja
  - fmt
  - nlohmann_json=3
  - yaml-cpp=0.8
  # lint
  - clang=22
  - clangxx=22
  - compiler-rt=22
  - clang-tools=22
  - ruff
  - mypy
  # tests and benchmarks
  - gtest
  - postgresql=18
  - python=3.13
  - pytest
  - pytest-xdist
  - pyyaml
  - aiosmtpd
  - croniter
  - jsonschema
  - python-dateutil
  - openpyxl
  - pymysql
  - sqlglot
  - openssh
  - pyftpdlib
  - pyopenssl
  - seaweedfs
  - pip
  # conda-forge's builds of these two do not install beside libpq 18 and Arrow 25.
  - pip:
      - duckdb==1.5.1
      - psycopg[binary]==3.*
      - pytz
      - playwright
      # pyftpdlib needs these, and conda-forge has neither.
      - pyasynchat
      - pyasyncore
