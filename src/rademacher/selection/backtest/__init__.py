"""What follows for the best of many trading strategies, beyond its bounds."""
