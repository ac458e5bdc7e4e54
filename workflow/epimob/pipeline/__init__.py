"""What a study declares, and all that follows from it: rule outputs, result files, provenance and verification."""
