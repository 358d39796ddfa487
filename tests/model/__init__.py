"""The model test and the crash test.

A seed gives a small project and a history of its source. Each round of the history changes the
source, runs tidemark and the model, and compares every table.

    contract/       the model: what tidemark must do, as plain loops over rows
    generator/      projects, sources and rounds, drawn from a seed
    history.py      prepares and judges each round
    amendments.py   undo and forget, between the rounds
    plays.py        plays them all; crashes.py does so with kills
    referee.py      what must hold after a run; surrogates.py has the rules for keys
    probed.py       runs tidemark, kills it, and counts what its probes report
    warehouse.py    reads the tables that tidemark left

`./dev soak` runs both tests for as long as asked.
"""
