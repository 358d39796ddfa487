"""Pagila, a video rental shop, from PostgreSQL into a star."""

from pathlib import Path

import pytest

from tests.datasets.folders import load_pagila
from tests.harness.project import Project
from tests.harness.sources import PostgresSource

MONTHS = [
    (1, 723, "3094.78"),
    (2, 2401, "10164.97"),
    (3, 2713, "11413.86"),
    (4, 2547, "10759.52"),
    (5, 2677, "11347.28"),
    (6, 2654, "10923.45"),
    (7, 2334, "9712.65"),
]
CATEGORIES = {
    "Action": "4375.85",
    "Animation": "4656.30",
    "Children": "3655.55",
    "Classics": "3639.59",
    "Comedy": "4383.58",
    "Documentary": "4217.52",
    "Drama": "4587.39",
    "Family": "4226.07",
    "Foreign": "4270.67",
    "Games": "4281.33",
    "Horror": "3722.54",
    "Music": "3417.72",
    "New": "4361.57",
    "Sci-Fi": "4756.98",
    "Sports": "5314.21",
    "Travel": "3549.64",
}


@pytest.fixture(autouse=True)
def pagila(project: Project, postgres: PostgresSource) -> None:
    load_pagila(postgres)
    project.write(Path(__file__).with_name("pagila.yml").read_text())
    project.run()


def test_totals(project: Project) -> None:
    facts = project.tuples("""
        SELECT count(*), sum(amount)::text FROM payment_fact
        JOIN customer_dim c USING (customer_sk) JOIN film_dim f USING (film_sk)
        JOIN date_dim USING (date_sk)
        WHERE c.is_current AND f.is_current AND year = 2022
    """)
    assert facts == [(16_049, "67416.51")]
    months = project.tuples("""
        SELECT month(period_start), sum(payments), sum(amount)::text
        FROM monthly_sales GROUP BY 1 ORDER BY 1
    """)
    assert months == MONTHS
    categories = project.tuples("SELECT category, sum(amount)::text FROM monthly_sales GROUP BY 1")
    assert dict(categories) == CATEGORIES
    assert set(project.run().values()) == {(0, 0, 0)}


def test_renaming_a_city_changes_exactly_its_customers(
    project: Project, postgres: PostgresSource
) -> None:
    residents = postgres.query("""
        SELECT customer_id, 'Aurora Springs'
        FROM customer JOIN address USING (address_id) JOIN city USING (city_id)
        WHERE city = 'Aurora' ORDER BY 1
    """)
    assert len(residents) == 2
    postgres.execute("UPDATE city SET city = 'Aurora Springs' WHERE city = 'Aurora'")
    changed = {name: counts for name, counts in project.run().items() if any(counts)}
    assert changed == {"city": (0, 1, 0), "flat_customer": (0, 2, 0), "customer_dim": (2, 2, 0)}
    new_versions = "SELECT customer_id, city FROM customer_dim WHERE version > 1 ORDER BY 1"
    assert project.tuples(new_versions) == residents


def test_edits_show_up_as_versions(project: Project, postgres: PostgresSource) -> None:
    postgres.execute("""
        UPDATE customer SET address_id = 6, last_name = 'JONES' WHERE customer_id = 1;
        UPDATE film SET rental_rate = 1.49 WHERE film_id = 1;
        UPDATE category SET name = 'Sport' WHERE name = 'Sports';
        INSERT INTO payment (customer_id, staff_id, rental_id, amount, payment_date)
        VALUES (1, 1, 76, 10, '2022-07-30');
    """)
    project.run()
    versions = project.rows("history", "customer_dim", "1")
    assert [(row["last_name"], row["city"]) for row in versions] == [
        ("JONES", "Sasebo"),
        ("JONES", "San Bernardino"),
    ]
    rates = project.tuples(
        "SELECT rental_rate::text FROM film_dim WHERE film_id = 1 ORDER BY version"
    )
    assert rates == [("0.99",), ("1.49",)]
    totals = project.tuples("""
        SELECT sum(amount)::text, (sum(amount) FILTER (category = 'Sport'))::text FROM monthly_sales
    """)
    assert totals == [("67426.51", CATEGORIES["Sports"])]
    assert project.rows("verify") == []
