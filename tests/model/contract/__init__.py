"""What tidemark must do, stated a second time as plain loops over rows.

The model reads the same project as tidemark, takes no shortcuts and shares none of its SQL. Two
things are left to tidemark, and the model takes them from the warehouse: the values of surrogate
keys, and whether a watermark read came across a row that it was not obliged to find.
"""
