"""What happens in the source before a timed run, and what that run may then write."""

from collections.abc import Callable

from bench.process import BenchError, Measurement
from bench.project import rows_written
from bench.shop import Shop

# Raises BenchError if the run wrote the wrong rows, and may return a remark for the report.
type Audit = Callable[[Measurement], str | None]
type Change = Callable[[Shop], Audit]


def _accept(run: Measurement) -> None:
    """Leaves it all to the totals."""


def untouched(shop: Shop) -> Audit:
    return _accept


def a_day(shop: Shop) -> Audit:
    shop.pass_day()
    return _accept


def a_write_elsewhere(shop: Shop) -> Audit:
    shop.write_elsewhere()

    def audit(run: Measurement) -> None:
        if written := rows_written(run):
            raise BenchError(f"nothing changed, yet the run wrote {written}")

    return audit


def a_backdated_move(shop: Shop) -> Audit:
    move = shop.backdate_move()

    def audit(run: Measurement) -> str:
        written = rows_written(run)
        # Each hour has two rows to write: the old state's and the new one's.
        rollup_rows = sum(written.pop("sales_by_state", ()))
        expected = {
            "customer": (0, 1, 0),
            "customer_dim": (1, 1, 0),  # one version starts, and one ends
            "sales_order_fact": (0, move.later_orders, 0),
        }
        if written != expected or rollup_rows != 2 * move.hours:
            raise BenchError(f"after {move}, the run wrote {rows_written(run)}")
        return (
            f"customer {move.customer}: rewrote the {move.later_orders} later facts and the "
            f"{rollup_rows} rollup rows of their {move.hours} hours, no others"
        )

    return audit
