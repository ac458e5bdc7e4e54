"""From publishers' and users' files to the clean series and places tables."""
