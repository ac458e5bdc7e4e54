"""A user's files, as people and publishers save them."""
