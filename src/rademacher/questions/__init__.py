"""One module for each public call. Each joins classes, draws and bounds into a result."""
