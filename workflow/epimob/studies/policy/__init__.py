"""What a shift in mobility would do to cases (Nugent and Balzer)."""
