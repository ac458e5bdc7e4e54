"""The papers' checkable statements, each with a verdict that a stated rule computes."""
