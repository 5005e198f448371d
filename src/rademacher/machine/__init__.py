"""What long computations share: compilation, threads, progress and a limit on their cost."""
