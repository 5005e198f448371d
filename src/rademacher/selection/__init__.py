"""What follows for the best of many. Nothing here asks what kind of evidence it has."""
