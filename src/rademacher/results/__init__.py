"""What each call returns, and the words in which it reports itself."""
